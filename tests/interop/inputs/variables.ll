; Initialisers that hold addresses, an alias, an argument in place, and constructors that each append a digit.
target triple = "amdgcn-amd-amdhsa"

@primes = hidden addrspace(4) constant [4 x i16] [i16 2, i16 3, i16 5, i16 7]
@third = protected addrspace(1) global ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @primes, i64 4)
@last = alias i16, ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @primes, i64 6)
@digits = addrspace(1) global i32 9
@goal = weak addrspace(1) global i32 0
@llvm.global_ctors = appending global [3 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 200, ptr @two, ptr null },
    { i32, ptr, ptr } { i32 200, ptr @three, ptr null }, { i32, ptr, ptr } { i32 100, ptr @one, ptr null }]
@llvm.global_dtors = appending global [3 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 200, ptr @two, ptr null },
    { i32, ptr, ptr } { i32 200, ptr @three, ptr null }, { i32, ptr, ptr } { i32 100, ptr @one, ptr null }]

define amdgpu_kernel void @read(ptr addrspace(1) %out, ptr addrspace(4) byref([2 x i32]) %pair) {
  %at = load ptr addrspace(4), ptr addrspace(1) @third
  %five = load i16, ptr addrspace(4) %at
  %seven = load i16, ptr addrspace(4) @last
  %product = mul i16 %five, %seven
  %wide = zext i16 %product to i32
  %at_second = getelementptr i32, ptr addrspace(4) %pair, i32 1
  %second = load i32, ptr addrspace(4) %at_second
  %sum = add i32 %wide, %second
  store i32 %sum, ptr addrspace(1) %out
  ret void
}

; The runtime's kernels have no output. So each step traps once the digits are @goal, which the test defines.
define internal void @append(i32 %digit) {
  %old = load i32, ptr addrspace(1) @digits
  %shifted = mul i32 %old, 10
  %new = add i32 %shifted, %digit
  store i32 %new, ptr addrspace(1) @digits
  %goal = load i32, ptr addrspace(1) @goal
  %is_reached = icmp eq i32 %new, %goal
  br i1 %is_reached, label %reached, label %end
reached:
  call void @llvm.trap()
  unreachable
end:
  ret void
}

define internal void @one() {
  call void @append(i32 1)
  ret void
}

define internal void @two() {
  call void @append(i32 2)
  ret void
}

define internal void @three() {
  call void @append(i32 3)
  ret void
}
