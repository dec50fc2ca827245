; A counter is uniform in its loop, and divergent once lanes have left at different times.
; expect 1: i32 = phi i32 0
; expect 1: i32 = phi divergent
; expect 1: = mul divergent
define amdgpu_kernel void @test(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %count = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %count, 3
  %done = icmp ugt i32 %next, %id
  br i1 %done, label %exit, label %loop
exit:
  %square = mul i32 %count, %count
  store i32 %square, ptr addrspace(1) %out
  ret void
}
