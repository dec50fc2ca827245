; A lane read is not sunk to its only user, nor merged with one that fewer lanes run.
define amdgpu_cs void @convergent(ptr addrspace(1) %out, i32 %word) {
entry:
  %of_all = call i32 @llvm.amdgcn.readfirstlane(i32 %word)
  %is_large = icmp ugt i32 %word, 9
  br i1 %is_large, label %then, label %end
then:
  %of_some = call i32 @llvm.amdgcn.readfirstlane(i32 %word)
  %difference = sub i32 %of_all, %of_some
  store i32 %difference, ptr addrspace(1) %out
  br label %end
end:
  ret void
}

; compile: -mtriple=amdgcn-- -mcpu=gfx900
; expect: convergent:
; expect: v_readfirstlane_b32 s0, v2
; expect: v_cmp_lt_u32_e32 vcc, 9, v2
; expect: s_and_saveexec_b64 s[2:3], vcc
; expect: s_cbranch_execz .LBB0_2
; expect: .LBB0_1:
; expect: v_readfirstlane_b32 s1, v2
; expect: s_sub_i32 s0, s0, s1
; expect: v_mov_b32_e32 v2, s0
; expect: global_store_dword v[0:1], v2, off
; expect: .LBB0_2:
; expect: s_endpgm
