; Each work-item swaps two rows of 40 words, and holds both in registers at once.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @crowded(ptr addrspace(1) %left, ptr addrspace(1) %right) "amdgpu-flat-work-group-size"="1,256" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %left.row = getelementptr [40 x i32], ptr addrspace(1) %left, i32 %lane
  %right.row = getelementptr [40 x i32], ptr addrspace(1) %right, i32 %lane
  %from.left = load volatile <40 x i32>, ptr addrspace(1) %left.row, align 16
  %from.right = load volatile <40 x i32>, ptr addrspace(1) %right.row, align 16
  store volatile <40 x i32> %from.right, ptr addrspace(1) %left.row, align 16
  store volatile <40 x i32> %from.left, ptr addrspace(1) %right.row, align 16
  ret void
}
