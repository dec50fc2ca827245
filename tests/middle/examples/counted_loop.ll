; A loop that tests at its top is turned round, so its invariant load is hoisted. The product with the counter becomes
; an addition, and the address a pointer that steps.
; expect 0: = mul
; expect 1: ptr addrspace(1) = phi
; expect 2: br %
define amdgpu_kernel void @test(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in, i32 %count, i32 %stride) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %test
test:
  %row = phi i32 [ 0, %entry ], [ %next, %body ]
  %goes_on = icmp slt i32 %row, %count
  br i1 %goes_on, label %body, label %exit
body:
  %source = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %id
  %value = load i32, ptr addrspace(1) %source
  %start = mul nsw i32 %row, %stride
  %index = add nsw i32 %start, %id
  %element = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %index
  store i32 %value, ptr addrspace(1) %element
  %next = add nsw i32 %row, 1
  br label %test
exit:
  ret void
}
