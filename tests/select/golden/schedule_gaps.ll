; On CDNA3 a comparison's result is two wait states away, and other comparisons fill them.
define <3 x i32> @selects(i32 %a, i32 %b, i32 %c, i32 %limit) {
  %a.fits = icmp ult i32 %a, %limit
  %x = select i1 %a.fits, i32 %b, i32 7
  %b.fits = icmp ult i32 %b, %limit
  %y = select i1 %b.fits, i32 %c, i32 8
  %c.fits = icmp ult i32 %c, %limit
  %z = select i1 %c.fits, i32 %a, i32 9
  %first = insertelement <3 x i32> poison, i32 %x, i32 0
  %second = insertelement <3 x i32> %first, i32 %y, i32 1
  %all = insertelement <3 x i32> %second, i32 %z, i32 2
  ret <3 x i32> %all
}

; compile: -mtriple=amdgcn-- -mcpu=gfx942
; expect: selects:
; expect: s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
; expect: v_cmp_lt_u32_e32 vcc, v0, v3
; expect: v_cmp_lt_u32_e64 s[0:1], v1, v3
; expect: v_cmp_lt_u32_e64 s[2:3], v2, v3
; expect: v_cndmask_b32_e32 v1, 7, v1, vcc
; expect: v_cndmask_b32_e64 v2, 8, v2, s[0:1]
; expect: v_cndmask_b32_e64 v0, 9, v0, s[2:3]
; expect: v_swap_b32 v2, v0
; expect: v_swap_b32 v0, v1
; expect: s_setpc_b64 s[30:31]
