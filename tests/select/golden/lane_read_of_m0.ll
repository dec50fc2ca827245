; A lane read of a uniform value folds away, and its user reads m0 with no copy.
define amdgpu_cs void @from_m0(ptr addrspace(1) %out, i32 inreg %lane) {
  %m0 = call i32 asm sideeffect "s_mov_b32 m0, -1", "={m0}"()
  %word = call i32 @llvm.amdgcn.readlane(i32 %m0, i32 %lane)
  store i32 %word, ptr addrspace(1) %out
  ret void
}

; compile: -mtriple=amdgcn-- -mcpu=gfx803
; expect: from_m0:
; expect: s_mov_b32 m0, -1
; expect: v_mov_b32_e32 v2, m0
; expect: flat_store_dword v[0:1], v2
; expect: s_endpgm
