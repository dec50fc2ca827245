; Cayman repeats a transcendental instruction in three slots, and has one to spare.
; cpu: cayman
define amdgpu_kernel void @scale(ptr addrspace(1) %out, <4 x float> %vector) {
  %sum = fadd <4 x float> %vector, <float 1.0, float 2.0, float 3.0, float 4.0>
  %first = extractelement <4 x float> %vector, i32 0
  %root = call float @llvm.sqrt.f32(float %first)
  %one = insertelement <4 x float> poison, float %root, i32 0
  %all = shufflevector <4 x float> %one, <4 x float> poison, <4 x i32> zeroinitializer
  %larger = call <4 x float> @llvm.maxnum.v4f32(<4 x float> %sum, <4 x float> %all)
  store <4 x float> %larger, ptr addrspace(1) %out
  ret void
}
; expect: ALU 14, @4, KC0[CB0:0-32], KC1[]
; expect: MEM_RAT_CACHELESS STORE_DWORD T0.XYZW, T1.X
; expect: CF_END
; expect: PAD
; expect: ALU clause starting at 4:
; expect:   SQRT_IEEE   T0.X (MASKED), KC0[3].Y,
; expect:   SQRT_IEEE   T0.Y (MASKED), KC0[3].Y,
; expect:   SQRT_IEEE   T0.Z, KC0[3].Y,
; expect:   ADD * T0.W, KC0[3].Y, 1.0,
; expect:   ADD   T0.X (MASKED), KC0[3].W, literal.y,
; expect:   ADD   T0.Y (MASKED), KC0[3].Z, literal.x,
; expect:   ADD * T0.W (MASKED), KC0[4].X, literal.z,
; expect: 1073741824(2.000000e+00), 1077936128(3.000000e+00)
; expect: 1082130432(4.000000e+00), 0(0.000000e+00)
; expect:   MAX_DX10   T0.X, T0.W, T0.Z,
; expect:   MAX_DX10   T0.Y, PV.Y, T0.Z,
; expect:   MAX_DX10   T0.Z, PV.X, T0.Z,
; expect:   MAX_DX10 * T0.W, PV.W, T0.Z,
; expect:   LSHR * T1.X, KC0[2].Y, literal.x,
; expect: 2(2.802597e-45), 0(0.000000e+00)
