; A short divergent branch becomes a select.
; expect 0: br
; expect 1: select
define i32 @test(i32 %x) {
entry:
  %negative = icmp slt i32 %x, 0
  br i1 %negative, label %then, label %join
then:
  %changed = mul i32 %x, %x
  br label %join
join:
  %result = phi i32 [ %x, %entry ], [ %changed, %then ]
  ret i32 %result
}
