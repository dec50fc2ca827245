; A comparison's mask is one register in wave32 and two in wave64; a wider result is padded with zeros.
define amdgpu_cs i64 @ballot(i32 %word) {
  %is_small = icmp ult i32 %word, 7
  %mask = call i64 @llvm.amdgcn.ballot.i64(i1 %is_small)
  ret i64 %mask
}

define amdgpu_cs i32 @compare(float %number) {
  %mask = call i32 @llvm.amdgcn.fcmp.i32.f32(float %number, float 1.0, i32 4)
  ret i32 %mask
}

; compile: -mtriple=amdgcn-- -mcpu=gfx1010
; expect: ballot:
; expect: v_cmp_gt_u32_e64 s0, 7, v0
; expect: s_mov_b32 s1, 0
; expect: compare:
; expect: v_cmp_gt_f32_e64 s0, 1.0, v0

; compile: -mtriple=amdgcn-- -mcpu=gfx1010 -mattr=+wavefrontsize64
; expect: ballot:
; expect: v_cmp_gt_u32_e64 s[0:1], 7, v0
; expect: compare:
; expect: v_cmp_gt_f32_e32 vcc, 1.0, v0
; expect: s_mov_b32 s0, vcc_lo
