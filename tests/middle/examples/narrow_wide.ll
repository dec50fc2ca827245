; 64-bit arithmetic of which only 32 bits can matter is done in 32.
; expect 0: i64
define i32 @test(i32 %a, i32 %b) {
  %wide_a = zext i32 %a to i64
  %wide_b = zext i32 %b to i64
  %product = mul i64 %wide_a, %wide_b
  %high = lshr i64 %product, 32
  %is_less = icmp ult i64 %high, %wide_a
  %sum = add i64 %high, %wide_b
  %chosen = select i1 %is_less, i64 %sum, i64 %wide_a
  %result = trunc i64 %chosen to i32
  ret i32 %result
}
