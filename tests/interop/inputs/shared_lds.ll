; Two kernels reach LDS through one function, so LLVM's lowering may give it a fixed address or a table.
target triple = "amdgcn-amd-amdhsa"

@counter = internal addrspace(3) global i32 poison
@own = internal addrspace(3) global [5 x i64] poison
@others = internal addrspace(3) global [3 x i8] poison

define internal void @count(i32 %step) noinline {
  %old = load i32, ptr addrspace(3) @counter
  %new = add i32 %old, %step
  store i32 %new, ptr addrspace(3) @counter
  ret void
}

define amdgpu_kernel void @other() {
  store volatile i8 1, ptr addrspace(3) @others
  call void @count(i32 1)
  ret void
}

define amdgpu_kernel void @test(ptr addrspace(1) %out) {
  store i32 100, ptr addrspace(3) @counter
  store volatile i32 20, ptr addrspace(3) @own
  call void @count(i32 3)
  %a = load i32, ptr addrspace(3) @counter
  %b = load volatile i32, ptr addrspace(3) @own
  %sum = add i32 %a, %b
  store i32 %sum, ptr addrspace(1) %out
  ret void
}
