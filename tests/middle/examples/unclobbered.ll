; A uniform load can be scalar only while no store that may alias it can have run.
; expect 2: load unclobbered
; expect 3: i32 = load
define amdgpu_kernel void @test(ptr addrspace(1) %a, ptr addrspace(1) %b, ptr addrspace(1) noalias %c) {
  %before = load i32, ptr addrspace(1) %a
  store i32 %before, ptr addrspace(1) %b
  %far = getelementptr i32, ptr addrspace(1) %a, i32 100
  %after = load i32, ptr addrspace(1) %far
  %apart = load i32, ptr addrspace(1) %c
  %sum = add i32 %after, %apart
  store i32 %sum, ptr addrspace(1) %c
  ret void
}
