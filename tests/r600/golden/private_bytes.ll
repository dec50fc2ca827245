; Two bytes that may share a word of private memory: the second is merged into what the first left.
; cpu: redwood
define amdgpu_kernel void @merge(ptr addrspace(1) %out, i32 %index, <2 x i32> %wide) {
  %frame = alloca [16 x i8], align 4, addrspace(5)
  %at = getelementptr i8, ptr addrspace(5) %frame, i32 %index
  %narrow = trunc <2 x i32> %wide to <2 x i8>
  store <2 x i8> %narrow, ptr addrspace(5) %at, align 1
  %word = load volatile i32, ptr addrspace(5) %frame
  store i32 %word, ptr addrspace(1) %out
  ret void
}
; expect: ALU 23, @4, KC0[CB0:0-32], KC1[]
; expect: ALU 0, @28, KC0[], KC1[]
; expect: MEM_RAT_CACHELESS STORE_RAW T1.X, T0.X, 1
; expect: CF_END
; expect: ALU clause starting at 4:
; expect:   ADD_INT   T0.X (MASKED), KC0[2].Z, 1,
; expect:   LSHL   T0.Y (MASKED), KC0[2].Z, literal.y,
; expect:   ASHR   T0.Z, KC0[2].Z, literal.x,
; expect:   LSHR * T0.X, KC0[2].Y, literal.x,
; expect: 2(2.802597e-45), 3(4.203895e-45)
; expect:   MOVA_INT   AR.x (MASKED), PV.Z,
; expect:   LSHL   T0.Y, KC0[2].W, PV.Y,
; expect:   LSHL   T1.Z, literal.x, PV.Y,
; expect:   ASHR   T0.W, PV.X, literal.y,
; expect:   LSHL * T0.Y (MASKED), PV.X, literal.z,
; expect: 255(3.573311e-43), 2(2.802597e-45)
; expect: 3(4.203895e-45), 0(0.000000e+00)
; expect:   MOV   T0.X (MASKED), T(2 + AR.x).W+,
; expect:   LSHL   T1.Y, KC0[3].X, PS,
; expect:   LSHL * T2.Z, literal.x, PS,
; expect: 255(3.573311e-43), 0(0.000000e+00)
; expect:   BFI_INT * T0.Y, T1.Z, T0.Y, PV.X,
; expect:   MOVA_INT * AR.x (MASKED), T0.Z,
; expect:   MOV * T(2 + AR.x).W+, T0.Y,
; expect:   MOVA_INT * AR.x (MASKED), T0.W,
; expect:   MOV * T0.Z (MASKED), T(2 + AR.x).W+,
; expect:   BFI_INT * T0.Y, T2.Z, T1.Y, PV.Z,
; expect:   MOVA_INT * AR.x (MASKED), T0.W,
; expect:   MOV * T(2 + AR.x).W+, T0.Y,
; expect: ALU clause starting at 28:
; expect:   MOV * T1.X, T2.W,
