; A high half is read in place: by SDWA up to GFX10, and as .h on GFX11.
define amdgpu_cs half @sum_of_halves(<2 x half> %pair) {
  %low = extractelement <2 x half> %pair, i32 0
  %high = extractelement <2 x half> %pair, i32 1
  %sum = fadd half %low, %high
  ret half %sum
}

; compile: -mtriple=amdgcn-- -mcpu=gfx900
; expect: sum_of_halves:
; expect: v_add_f16_sdwa v0, v0, v0 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:DWORD src1_sel:WORD_1

; compile: -mtriple=amdgcn-- -mcpu=gfx1100
; expect: sum_of_halves:
; expect: v_add_f16_e32 v0.l, v0.l, v0.h
