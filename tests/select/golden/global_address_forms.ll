; A uniform base with a 32-bit index: a descriptor on GFX6, a flat address on GFX8, a scalar base from GFX9.
define amdgpu_cs float @element(ptr addrspace(1) inreg %base, i32 %bytes) {
  %offset = zext i32 %bytes to i64
  %address = getelementptr i8, ptr addrspace(1) %base, i64 %offset
  %element = load float, ptr addrspace(1) %address
  ret float %element
}

; compile: -mtriple=amdgcn-- -mcpu=gfx600
; expect: element:
; expect: v_mov_b32_e32 v1, 0
; expect: s_mov_b32 s2, -1
; expect: s_mov_b32 s3, 0xf000
; expect: buffer_load_dword v0, v[0:1], s[0:3], 0 addr64
; expect: s_waitcnt vmcnt(0)

; compile: -mtriple=amdgcn-- -mcpu=gfx803
; expect: element:
; expect: v_add_u32_e32 v0, vcc, s0, v0
; expect: v_mov_b32_e32 v1, s1
; expect: v_addc_u32_e32 v1, vcc, 0, v1, vcc
; expect: flat_load_dword v0, v[0:1]
; expect: s_waitcnt vmcnt(0) lgkmcnt(0)

; compile: -mtriple=amdgcn-- -mcpu=gfx900
; expect: element:
; expect: global_load_dword v0, v0, s[0:1]
; expect: s_waitcnt vmcnt(0)
