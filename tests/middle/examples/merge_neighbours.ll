; a[i] and a[i + 1] share a base, so one load and one store do.
; expect 1: <2 x i32> = load
; expect 1: store
define amdgpu_kernel void @test(ptr addrspace(1) noalias %from, ptr addrspace(1) %to, i32 %index) {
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
