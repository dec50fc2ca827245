; Each byte of a word from LDS is widened by one instruction.
; cpu: redwood
define amdgpu_kernel void @widen(ptr addrspace(1) %out, ptr addrspace(3) %in) {
  %bytes = load <4 x i8>, ptr addrspace(3) %in
  %words = sext <4 x i8> %bytes to <4 x i32>
  store <4 x i32> %words, ptr addrspace(1) %out
  ret void
}
; expect: ALU 9, @4, KC0[CB0:0-32], KC1[]
; expect: MEM_RAT_CACHELESS STORE_RAW T1.XYZW, T0.X, 1
; expect: CF_END
; expect: PAD
; expect: ALU clause starting at 4:
; expect:   LDS_READ_RET   OQAP, KC0[2].Z,
; expect:   LSHR * T0.X, KC0[2].Y, literal.x,
; expect: 2(2.802597e-45), 0(0.000000e+00)
; expect:   MOV * T0.W (MASKED), OQAP,
; expect:   BFE_INT   T1.X, PV.W, 0.0, literal.x,
; expect:   BFE_INT   T1.Y, PV.W, literal.x, literal.x,
; expect:   BFE_INT   T1.Z, PV.W, literal.y, literal.x,
; expect:   ASHR * T1.W, PV.W, literal.z,
; expect: 8(1.121039e-44), 16(2.242078e-44)
; expect: 24(3.363116e-44), 0(0.000000e+00)
