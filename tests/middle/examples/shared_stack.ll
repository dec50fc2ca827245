; Two arrays that are never live together share their memory; one that is live across both does not.
; expect 2: alloca
define i32 @test(i32 %i, i32 %j, i1 %c) {
entry:
  %first = alloca [200 x i32], addrspace(5)
  %second = alloca [200 x i32], addrspace(5)
  %lasting = alloca [100 x i32], addrspace(5)
  %lasting_i = getelementptr i32, ptr addrspace(5) %lasting, i32 %i
  store i32 1, ptr addrspace(5) %lasting_i
  %first_i = getelementptr i32, ptr addrspace(5) %first, i32 %i
  store i32 2, ptr addrspace(5) %first_i
  %first_j = getelementptr i32, ptr addrspace(5) %first, i32 %j
  %a = load i32, ptr addrspace(5) %first_j
  br i1 %c, label %then, label %exit
then:
  %second_i = getelementptr i32, ptr addrspace(5) %second, i32 %i
  store i32 %a, ptr addrspace(5) %second_i
  %second_j = getelementptr i32, ptr addrspace(5) %second, i32 %j
  %b = load i32, ptr addrspace(5) %second_j
  %lasting_b = getelementptr i32, ptr addrspace(5) %lasting, i32 %b
  %read = load i32, ptr addrspace(5) %lasting_b
  br label %exit
exit:
  %result = phi i32 [ %a, %entry ], [ %read, %then ]
  ret i32 %result
}
