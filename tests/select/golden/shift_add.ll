; A shift whose only user is an add becomes one instruction.
define amdgpu_cs float @shift_add(i32 %index, i32 %base) {
  %scaled = shl i32 %index, 2
  %sum = add i32 %scaled, %base
  %result = bitcast i32 %sum to float
  ret float %result
}

; compile: -mtriple=amdgcn-- -mcpu=gfx900
; expect: shift_add:
; expect: v_lshl_add_u32 v0, v0, 2, v1

; compile: -mtriple=amdgcn-- -mcpu=gfx803
; expect: shift_add:
; expect: v_lshlrev_b32_e32 v0, 2, v0
; expect: v_add_u32_e32 v0, vcc, v0, v1
