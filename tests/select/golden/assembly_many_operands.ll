; A limit on registers yields to what one statement of assembly needs.
define amdgpu_kernel void @nine() "amdgpu-num-vgpr"="11" {
  call void asm sideeffect "", "a,a,a,a,a,a,a,a,a"(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9)
  ret void
}

; compile: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942
; expect: nine:
; expect: v_accvgpr_write_b32 a0, 1
; expect: v_accvgpr_write_b32 a1, 2
; expect: v_accvgpr_write_b32 a2, 3
; expect: v_accvgpr_write_b32 a3, 4
; expect: v_accvgpr_write_b32 a4, 5
; expect: v_accvgpr_write_b32 a5, 6
; expect: v_accvgpr_write_b32 a6, 7
; expect: v_accvgpr_write_b32 a7, 8
; expect: v_accvgpr_write_b32 a8, 9
; expect: s_endpgm
