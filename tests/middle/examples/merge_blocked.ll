; The first store may change what the second load reads, so nothing merges.
; expect 2: float = load
; expect 2: store
define amdgpu_kernel void @test(ptr addrspace(1) %from, ptr addrspace(1) %to, i32 %index) {
  %next = add nsw i32 %index, 1
  %from0 = getelementptr inbounds float, ptr addrspace(1) %from, i32 %index
  %from1 = getelementptr inbounds float, ptr addrspace(1) %from, i32 %next
  %to1 = getelementptr inbounds float, ptr addrspace(1) %to, i32 1
  %first = load float, ptr addrspace(1) %from0
  store float %first, ptr addrspace(1) %to
  %second = load float, ptr addrspace(1) %from1
  store float %second, ptr addrspace(1) %to1
  ret void
}
