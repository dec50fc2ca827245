; A call in tail position is a jump, and needs no frame.
declare hidden i32 @next(i32)

define i32 @forward(i32 %word) {
  %more = add i32 %word, 1
  %result = tail call i32 @next(i32 %more)
  ret i32 %result
}

; compile: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; expect: forward:
; expect: s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
; expect: v_add_u32_e32 v0, 1, v0
; expect: s_getpc_b64 s[40:41]
; expect: s_add_u32 s40, s40, next@rel32@lo+4
; expect: s_addc_u32 s41, s41, next@rel32@hi+12
; expect: s_setpc_b64 s[40:41]
