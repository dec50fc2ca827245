; A group has four vector slots and the transcendental one.
; cpu: redwood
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
; expect: ALU 11, @4, KC0[CB0:0-32], KC1[]
; expect: MEM_RAT_CACHELESS STORE_RAW T0.XYZW, T1.X, 1
; expect: CF_END
; expect: PAD
; expect: ALU clause starting at 4:
; expect:   ADD   T0.X (MASKED), KC0[3].W, literal.y,
; expect:   ADD   T0.Y (MASKED), KC0[3].Z, literal.x,
; expect:   ADD   T0.Z (MASKED), KC0[3].Y, 1.0,
; expect:   SQRT_IEEE * T0.W, KC0[3].Y,
; expect: 1073741824(2.000000e+00), 1077936128(3.000000e+00)
; expect:   MAX_DX10   T0.X, PV.Z, PS,
; expect:   MAX_DX10   T0.Y, PV.Y, PS,
; expect:   MAX_DX10   T0.Z, PV.X, PS,
; expect:   ADD   T0.W (MASKED), KC0[4].X, literal.x,
; expect:   LSHR * T1.X, KC0[2].Y, literal.y,
; expect: 1082130432(4.000000e+00), 2(2.802597e-45)
; expect:   MAX_DX10 * T0.W, PV.W, T0.W,
