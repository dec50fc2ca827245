; A signed index is extended, scaled and added to its base by one instruction, and the constant goes in the offset.
define amdgpu_cs float @element(ptr addrspace(1) inreg %base, i32 %index) {
  %row = getelementptr [4 x float], ptr addrspace(1) %base, i32 %index, i32 3
  %element = load float, ptr addrspace(1) %row
  ret float %element
}

; compile: -mtriple=amdgcn-- -mcpu=gfx1030
; expect: element:
; expect: v_mad_i64_i32 v[0:1], null, v0, 16, s[0:1]
; expect: global_load_dword v0, v[0:1], off offset:12
; expect: s_waitcnt vmcnt(0)
