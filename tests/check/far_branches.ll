; Neither end of the loop is within a branch's reach of the other. In a function, any scalar register that a far jump
; writes may have been read by the vector unit.
define void @far(ptr addrspace(1) %out, i32 %count) {
entry:
  %is_empty = icmp eq i32 %count, 0
  br i1 %is_empty, label %done, label %loop

loop:
  %index = phi i32 [0, %entry], [%next, %loop]
  call void asm sideeffect ".rept 17000\0Av_mov_b32 v9, 0x1234\0A.endr", "~{v9}"()
  store volatile i32 %index, ptr addrspace(1) %out
  %next = add i32 %index, 1
  %is_last = icmp eq i32 %next, %count
  br i1 %is_last, label %done, label %loop

done:
  ret void
}

define amdgpu_kernel void @caller(ptr addrspace(1) %out, i32 %count) {
  call void @far(ptr addrspace(1) %out, i32 %count) noinline
  ret void
}
