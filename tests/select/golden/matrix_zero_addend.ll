; A matrix of zeros is an inline constant. A GPU without the instruction names those that have it.
define amdgpu_cs <4 x float> @multiply(<4 x half> %a, <4 x half> %b) {
  %product = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %a, <4 x half> %b,
                                                                <4 x float> zeroinitializer, i32 0, i32 0, i32 0)
  ret <4 x float> %product
}

; compile: -mtriple=amdgcn-- -mcpu=gfx942
; expect: multiply:
; expect: v_mfma_f32_16x16x16_f16 v[4:7], v[0:1], v[2:3], 0
; expect: s_nop 6
; expect: v_mov_b64_e32 v[0:1], v[4:5]
; expect: v_mov_b64_e32 v[2:3], v[6:7]

; compile: -mtriple=amdgcn-- -mcpu=gfx1100
; error: llvm.amdgcn.mfma.f32.16x16x16f16 needs v_mfma_f32_16x16x16f16, which gfx1100 lacks; it is available on gfx908, gfx90a, gfx942, gfx950
