; The steady counter is zero before GFX8, and comes by a message from GFX11. --cycle-counter=realtime reads it too.
define amdgpu_cs i64 @steady() {
  %now = call i64 @llvm.readsteadycounter()
  ret i64 %now
}

define amdgpu_cs i64 @cycles() {
  %now = call i64 @llvm.readcyclecounter()
  ret i64 %now
}

; compile: -mtriple=amdgcn-- -mcpu=bonaire
; expect: steady:
; expect: s_mov_b64 s[0:1], 0
; expect: cycles:
; expect: s_memtime s[0:1]
; expect: s_waitcnt lgkmcnt(0)

; compile: -mtriple=amdgcn-- -mcpu=gfx1030 --cycle-counter=realtime
; expect: steady:
; expect: s_memrealtime s[0:1]
; expect: s_waitcnt lgkmcnt(0)
; expect: cycles:
; expect: s_memrealtime s[0:1]
; expect: s_waitcnt lgkmcnt(0)

; compile: -mtriple=amdgcn-- -mcpu=gfx1201
; expect: steady:
; expect: s_sendmsg_rtn_b64 s[0:1], sendmsg(MSG_RTN_GET_REALTIME)
; expect: s_wait_kmcnt 0x0
; expect: cycles:
; expect: s_getreg_b32 s0, hwreg(HW_REG_SHADER_CYCLES_HI)
; expect: s_getreg_b32 s1, hwreg(HW_REG_SHADER_CYCLES_LO)
; expect: s_getreg_b32 s2, hwreg(HW_REG_SHADER_CYCLES_HI)
; expect: s_cmp_eq_u32 s0, s2
; expect: s_cselect_b32 s0, s1, 0
; expect: s_mov_b32 s1, s2
