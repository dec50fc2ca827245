; out[i] = i * i + addend, for work-groups of 8.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @squares(ptr addrspace(1) %out, i32 %addend) {
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %first = shl i32 %group, 3
  %i = add i32 %first, %lane
  %square = mul i32 %i, %i
  %sum = add i32 %square, %addend
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %i
  store i32 %sum, ptr addrspace(1) %place
  ret void
}
