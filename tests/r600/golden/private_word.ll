; Four bytes that fill a word of private memory are written without a read.
; cpu: redwood
define amdgpu_kernel void @fill(ptr addrspace(1) %out, i32 %index, <4 x i32> %wide) {
  %frame = alloca [4 x i32], addrspace(5)
  %at = getelementptr i32, ptr addrspace(5) %frame, i32 %index
  %narrow = trunc <4 x i32> %wide to <4 x i8>
  store <4 x i8> %narrow, ptr addrspace(5) %at, align 4
  %word = load volatile i32, ptr addrspace(5) %frame
  store i32 %word, ptr addrspace(1) %out
  ret void
}
; expect: ALU 15, @4, KC0[CB0:0-32], KC1[]
; expect: ALU 0, @20, KC0[], KC1[]
; expect: MEM_RAT_CACHELESS STORE_RAW T0.X, T2.X, 1
; expect: CF_END
; expect: ALU clause starting at 4:
; expect:   LSHL   T0.X, KC0[4].X, literal.y,
; expect:   AND_INT   T0.Y (MASKED), KC0[3].W, literal.x,
; expect:   AND_INT * T0.Z (MASKED), KC0[3].Z, literal.x,
; expect: 255(3.573311e-43), 24(3.363116e-44)
; expect:   BFE_INT   T1.X, KC0[2].Z, 0.0, literal.z,
; expect:   LSHL   T0.Y, PV.Y, literal.y,
; expect:   LSHL   T0.Z (MASKED), PV.Z, literal.x,
; expect:   LSHR * T2.X, KC0[2].Y, literal.w,
; expect: 8(1.121039e-44), 16(2.242078e-44)
; expect: 30(4.203895e-44), 2(2.802597e-45)
; expect:   BFI_INT * T0.Z, literal.x, KC0[3].Y, PV.Z,
; expect: 255(3.573311e-43), 0(0.000000e+00)
; expect:   OR_INT * T0.Z (MASKED), PV.Z, T0.Y,
; expect:   OR_INT * T0.Y, PV.Z, T0.X,
; expect:   MOVA_INT * AR.x (MASKED), T1.X,
; expect:   MOV * T(2 + AR.x).W+, T0.Y,
; expect: ALU clause starting at 20:
; expect:   MOV * T0.X, T2.W,
