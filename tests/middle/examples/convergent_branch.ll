; A convergent operation keeps its branch, however short.
; expect 1: br divergent
; expect 0: select
define i32 @test(i32 %x) {
entry:
  %negative = icmp slt i32 %x, 0
  br i1 %negative, label %then, label %join
then:
  %changed = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x)
  br label %join
join:
  %result = phi i32 [ %x, %entry ], [ %changed, %then ]
  ret i32 %result
}
