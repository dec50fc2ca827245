; Before GFX10 only one scalar fits on the constant bus, so the lane goes in m0.
define amdgpu_cs float @write(i32 inreg %word, i32 inreg %lane, i32 %old) {
  %new = call i32 @llvm.amdgcn.writelane(i32 %word, i32 %lane, i32 %old)
  %result = bitcast i32 %new to float
  ret float %result
}

; compile: -mtriple=amdgcn-- -mcpu=gfx900
; expect: write:
; expect: s_mov_b32 m0, s1
; expect: v_writelane_b32 v0, s0, m0

; compile: -mtriple=amdgcn-- -mcpu=gfx1010
; expect: write:
; expect: v_writelane_b32 v0, s0, s1
