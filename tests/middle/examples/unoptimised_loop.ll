; As clang -O0 writes it: a call, a flat pointer to a private array, and a counted loop all go.
; expect 0: alloca
; expect 0: call
; expect 0: phi
; expect 1: store
; expect 1: i32 14
define internal void @set(ptr %array, i32 %index) noinline optnone {
  %slot = alloca ptr, addrspace(5)
  store ptr %array, ptr addrspace(5) %slot
  %pointer = load ptr, ptr addrspace(5) %slot
  %element = getelementptr inbounds i32, ptr %pointer, i32 %index
  %square = mul i32 %index, %index
  store i32 %square, ptr %element
  ret void
}

define amdgpu_kernel void @test(ptr addrspace(1) %out) {
entry:
  %array = alloca [4 x i32], addrspace(5)
  %counter = alloca i32, addrspace(5)
  %flat = addrspacecast ptr addrspace(5) %array to ptr
  store i32 0, ptr addrspace(5) %counter
  br label %test
test:
  %index = load i32, ptr addrspace(5) %counter
  %goes_on = icmp slt i32 %index, 4
  br i1 %goes_on, label %body, label %exit
body:
  call void @set(ptr %flat, i32 %index)
  %next = add nsw i32 %index, 1
  store i32 %next, ptr addrspace(5) %counter
  br label %test
exit:
  %squares = load <4 x i32>, ptr %flat, align 4
  %sum = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %squares)
  store i32 %sum, ptr addrspace(1) %out
  ret void
}
