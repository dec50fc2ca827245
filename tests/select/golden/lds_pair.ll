; Two loads from one base are one instruction. Before GFX9, m0 holds the limit of LDS.
define amdgpu_cs float @two_rows(ptr addrspace(3) %base) {
  %far = getelementptr inbounds float, ptr addrspace(3) %base, i32 640
  %a = load float, ptr addrspace(3) %base
  %b = load float, ptr addrspace(3) %far
  %sum = fadd float %a, %b
  ret float %sum
}

; compile: -mtriple=amdgcn-- -mcpu=gfx803
; expect: two_rows:
; expect: s_mov_b32 m0, -1
; expect: ds_read2st64_b32 v[0:1], v0 offset1:10
; expect: s_waitcnt lgkmcnt(0)
; expect: v_add_f32_e32 v0, v0, v1

; compile: -mtriple=amdgcn-- -mcpu=gfx1100
; expect: two_rows:
; expect: ds_load_2addr_stride64_b32 v[0:1], v0 offset1:10
; expect: s_waitcnt lgkmcnt(0)
; expect: v_add_f32_e32 v0, v0, v1
