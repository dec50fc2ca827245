; R700 has no compute kernels, but samples and exports.
; cpu: rv770
define amdgpu_ps void @shade(<4 x float> inreg %place) {
  %texel = call <4 x float> @llvm.r600.tex(<4 x float> %place, i32 0, i32 0, i32 0, i32 3, i32 2, i32 1, i32 1, i32 0, i32 0)
  %dimmed = fmul <4 x float> %texel, <float 0.5, float 0.5, float 0.5, float 1.0>
  call void @llvm.r600.store.swizzle(<4 x float> %dimmed, i32 0, i32 0)
  ret void
}
; expect: TEX 0 @4
; expect: ALU 3, @6, KC0[], KC1[]
; expect: EXPORT_DONE T0.XYZW END
; expect: CF_END
; expect: Fetch clause starting at 4:
; expect:   TEX_SAMPLE T0.XYZW, T0.XYZW RID:3 SID:2 CT:NNUU
; expect: ALU clause starting at 6:
; expect:   MUL_IEEE   T0.X, T0.X, 0.5,
; expect:   MUL_IEEE   T0.Y, T0.Y, 0.5,
; expect:   MUL_IEEE   T0.Z, T0.Z, 0.5,
; expect:   MOV * T0.W, T0.W,
