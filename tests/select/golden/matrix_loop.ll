; The accumulator stays where it is for the whole loop, and the priority changes around the product.
define amdgpu_cs <4 x float> @accumulate(<4 x half> %b, ptr addrspace(3) %tiles, i32 inreg %count) {
entry:
  br label %loop
loop:
  %trip = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi <4 x float> [ zeroinitializer, %entry ], [ %new, %loop ]
  %tile = getelementptr <4 x half>, ptr addrspace(3) %tiles, i32 %trip
  %a = load <4 x half>, ptr addrspace(3) %tile
  call void @llvm.amdgcn.s.setprio(i16 1)
  %new = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %a, <4 x half> %b, <4 x float> %sum, i32 0, i32 0, i32 0)
  call void @llvm.amdgcn.s.setprio(i16 0)
  %next = add i32 %trip, 1
  %again = icmp ult i32 %next, %count
  br i1 %again, label %loop, label %end
end:
  ret <4 x float> %new
}

; compile: -mtriple=amdgcn-- -mcpu=gfx908
; expect: accumulate:
; expect: v_accvgpr_write_b32 a0, 0
; expect: v_accvgpr_write_b32 a1, 0
; expect: v_accvgpr_write_b32 a2, 0
; expect: v_accvgpr_write_b32 a3, 0
; expect: s_mov_b32 s1, 0
; expect: .LBB0_1:
; expect: s_lshl_b32 s2, s1, 3
; expect: v_add_u32_e32 v3, s2, v2
; expect: ds_read_b64 v[3:4], v3
; expect: s_setprio 1
; expect: s_waitcnt lgkmcnt(0)
; expect: v_mfma_f32_16x16x16f16 a[0:3], v[3:4], v[0:1], a[0:3]
; expect: s_setprio 0
; expect: s_add_i32 s1, s1, 1
; expect: s_cmp_lt_u32 s1, s0
; expect: s_cbranch_scc1 .LBB0_1
; expect: .LBB0_2:
; expect: s_nop 5
; expect: v_accvgpr_read_b32 v0, a0
; expect: v_accvgpr_read_b32 v1, a1
; expect: v_accvgpr_read_b32 v2, a2
; expect: v_accvgpr_read_b32 v3, a3

; compile: -mtriple=amdgcn-- -mcpu=gfx942
; expect: accumulate:
; expect: v_mov_b64_e32 v[4:5], 0
; expect: v_mov_b64_e32 v[6:7], 0
; expect: s_mov_b32 s1, 0
; expect: .LBB0_1:
; expect: s_lshl_b32 s2, s1, 3
; expect: v_add_u32_e32 v3, s2, v2
; expect: ds_read_b64 v[8:9], v3
; expect: s_setprio 1
; expect: s_waitcnt lgkmcnt(0)
; expect: v_mfma_f32_16x16x16_f16 v[4:7], v[8:9], v[0:1], v[4:7]
; expect: s_setprio 0
; expect: s_add_i32 s1, s1, 1
; expect: s_cmp_lt_u32 s1, s0
; expect: s_cbranch_scc1 .LBB0_1
; expect: .LBB0_2:
; expect: s_nop 2
; expect: v_mov_b64_e32 v[0:1], v[4:5]
; expect: v_mov_b64_e32 v[2:3], v[6:7]
