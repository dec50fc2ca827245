; A counted loop is one clause and a break: its variables are written before the exit test.
; cpu: cypress
define amdgpu_kernel void @power(ptr addrspace(1) %out, float %base, i32 %count) {
entry:
  br label %loop
loop:
  %index = phi i32 [ 0, %entry ], [ %next, %loop ]
  %product = phi float [ 1.0, %entry ], [ %larger, %loop ]
  %larger = fmul float %product, %base
  %next = add i32 %index, 1
  %more = icmp slt i32 %next, %count
  br i1 %more, label %loop, label %done
done:
  store float %larger, ptr addrspace(1) %out
  ret void
}
; expect: ALU 1, @10, KC0[], KC1[]
; expect: LOOP_START_DX10 @7
; expect: ALU_PUSH_BEFORE 4, @12, KC0[CB0:0-32], KC1[]
; expect: JUMP @6 POP:1
; expect: LOOP_BREAK @6
; expect: POP @6 POP:1
; expect: END_LOOP @2
; expect: ALU 1, @17, KC0[CB0:0-32], KC1[]
; expect: MEM_RAT_CACHELESS STORE_RAW T0.X, T1.X, 1
; expect: CF_END
; expect: ALU clause starting at 10:
; expect:   MOV   T0.Z, 1.0,
; expect:   MOV * T0.W, 0.0,
; expect: ALU clause starting at 12:
; expect:   MUL_IEEE   T0.X, T0.Z, KC0[2].Z,
; expect:   ADD_INT * T0.Z (MASKED), T0.W, 1,
; expect:   PRED_SETGE_INT   ExecMask,PredicateBit (MASKED), PV.Z, KC0[2].W,
; expect:   MOV   T0.Z, PV.X,
; expect:   MOV * T0.W, PV.Z,
; expect: ALU clause starting at 17:
; expect:   LSHR * T1.X, KC0[2].Y, literal.x,
; expect: 2(2.802597e-45), 0(0.000000e+00)
