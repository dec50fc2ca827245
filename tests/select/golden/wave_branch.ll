; A divergent branch and a boolean take one register in wave32 and two in wave64. A function may name its own size.
define amdgpu_cs void @by_flag(ptr addrspace(1) %out, i32 %a, i32 %b) {
entry:
  %is_small = icmp ult i32 %a, 7
  %is_equal = icmp eq i32 %a, %b
  %either = xor i1 %is_small, %is_equal
  br i1 %either, label %then, label %end
then:
  store i32 %a, ptr addrspace(1) %out
  br label %end
end:
  ret void
}

define amdgpu_cs i32 @by_attribute() "target-features"="+wavefrontsize64" {
  %size = call i32 @llvm.amdgcn.wavefrontsize()
  ret i32 %size
}

; compile: -mtriple=amdgcn-- -mcpu=gfx1010
; expect: by_flag:
; expect: v_cmp_gt_u32_e32 vcc_lo, 7, v2
; expect: v_cmp_eq_u32_e64 s0, v2, v3
; expect: s_xor_b32 s0, vcc_lo, s0
; expect: s_and_saveexec_b32 s1, s0
; expect: s_cbranch_execz .LBB0_2
; expect: .LBB0_1:
; expect: global_store_dword v[0:1], v2, off
; expect: .LBB0_2:
; expect: s_endpgm
; expect: by_attribute:
; expect: s_mov_b32 s0, 64

; compile: -mtriple=amdgcn-- -mcpu=gfx1010 -mattr=+wavefrontsize64
; expect: by_flag:
; expect: v_cmp_gt_u32_e32 vcc, 7, v2
; expect: v_cmp_eq_u32_e64 s[0:1], v2, v3
; expect: s_xor_b64 s[0:1], vcc, s[0:1]
; expect: s_and_saveexec_b64 s[2:3], s[0:1]
; expect: s_cbranch_execz .LBB0_2
; expect: .LBB0_1:
; expect: global_store_dword v[0:1], v2, off
; expect: .LBB0_2:
; expect: s_endpgm
; expect: by_attribute:
; expect: s_mov_b32 s0, 64

; compile: -mtriple=amdgcn-- -mcpu=gfx1010 -mattr=+wavefrontsize32,+wavefrontsize64
; error: both wavefrontsize32 and wavefrontsize64 are asked for; choose one

; compile: -mtriple=amdgcn-- -mcpu=gfx900 -mattr=+wavefrontsize32
; error: gfx900 has no wavefrontsize32, which needs GFX10 or later
