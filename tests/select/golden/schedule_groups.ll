; Group barriers ask for each load to be followed by its arithmetic, where the scheduler would start both loads first.
; compile: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942
; expect: alternate:
; expect: s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
; expect: ds_read_b32 v0, v0
; expect: s_waitcnt lgkmcnt(0)
; expect: v_mul_f32_e32 v0, v0, v2
; expect: ds_read_b32 v1, v1
; expect: s_waitcnt lgkmcnt(0)
; expect: v_add_f32_e32 v0, v0, v1
; expect: s_setpc_b64 s[30:31]
