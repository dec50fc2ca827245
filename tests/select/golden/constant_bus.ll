; GFX9 reads one scalar an instruction, and has no literal in a three-source one. GFX10 reads two.
define amdgpu_cs float @scalars(float inreg %a, float inreg %b, float %c) {
  %first = call float @llvm.fma.f32(float %a, float %b, float %c)
  %second = call float @llvm.fma.f32(float %first, float %c, float 10.0)
  ret float %second
}

; compile: -mtriple=amdgcn-- -mcpu=gfx900
; expect: scalars:
; expect: v_mov_b32_e32 v1, s1
; expect: v_fma_f32 v1, s0, v1, v0
; expect: s_mov_b32 s0, 0x41200000
; expect: v_fma_f32 v0, v1, v0, s0

; compile: -mtriple=amdgcn-- -mcpu=gfx1010
; expect: scalars:
; expect: v_fma_f32 v1, s0, s1, v0
; expect: v_fmaak_f32 v0, v0, v1, 0x41200000
