; Negation, absolute value and a clamp to [0, 1] cost no instruction.
define amdgpu_cs float @modifiers(float %a, float %b) {
  %magnitude = call float @llvm.fabs.f32(float %a)
  %negated = fneg float %b
  %product = fmul float %magnitude, %negated
  %clamped = call float @llvm.amdgcn.fmed3.f32(float %product, float 0.0, float 1.0)
  ret float %clamped
}

; compile: -mtriple=amdgcn-- -mcpu=gfx900
; expect: modifiers:
; expect: v_mul_f32_e64 v0, |v0|, -v1 clamp
