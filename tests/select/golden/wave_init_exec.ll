; exec is initialised before anything else, wherever the call is in the entry block.
define amdgpu_ps float @constant(float %a, float %b) {
  %sum = fadd float %a, %b
  call void @llvm.amdgcn.init.exec(i64 74565)
  ret float %sum
}

define amdgpu_gs float @counted(i32 inreg %counts, float %a) {
  call void @llvm.amdgcn.init.exec.from.input(i32 %counts, i32 8)
  %twice = fadd float %a, %a
  ret float %twice
}

; compile: -mtriple=amdgcn-- -mcpu=gfx1010
; expect: constant:
; expect: s_mov_b32 exec_lo, 0x12345
; expect: v_add_f32_e32 v0, v0, v1
; expect: counted:
; expect: s_bfe_u32 s0, s0, 0x70008
; expect: s_bfm_b32 s1, s0, 0
; expect: s_cmp_eq_u32 s0, 32
; expect: s_cselect_b32 s0, -1, s1
; expect: s_mov_b32 exec_lo, s0
; expect: v_add_f32_e32 v0, v0, v0

; compile: -mtriple=amdgcn-- -mcpu=gfx1010 -mattr=+wavefrontsize64
; expect: constant:
; expect: s_mov_b64 exec, 0x12345
; expect: v_add_f32_e32 v0, v0, v1
; expect: counted:
; expect: s_bfe_u32 s0, s0, 0x70008
; expect: s_bfm_b64 s[2:3], s0, 0
; expect: s_cmp_eq_u32 s0, 64
; expect: s_cselect_b64 s[0:1], -1, s[2:3]
; expect: s_mov_b64 exec, s[0:1]
; expect: v_add_f32_e32 v0, v0, v0
