; A tail call is a jump however many registers its result has.
declare hidden <3 x i32> @callee(i32)

define <3 x i32> @caller(i32 %word) {
  %result = tail call <3 x i32> @callee(i32 %word)
  ret <3 x i32> %result
}

; compile: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; expect: caller:
; expect: s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
; expect: s_getpc_b64 s[40:41]
; expect: s_add_u32 s40, s40, callee@rel32@lo+4
; expect: s_addc_u32 s41, s41, callee@rel32@hi+12
; expect: s_setpc_b64 s[40:41]
