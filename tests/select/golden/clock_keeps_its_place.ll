; A clock read stays between the stores around it, and nothing waits for it until its first use.
define amdgpu_cs void @timed(ptr addrspace(1) %out, float %x) {
  %start = call i64 @llvm.readcyclecounter()
  %square = fmul float %x, %x
  store float %square, ptr addrspace(1) %out
  %end = call i64 @llvm.readcyclecounter()
  %elapsed = sub i64 %end, %start
  %next = getelementptr i64, ptr addrspace(1) %out, i32 1
  store i64 %elapsed, ptr addrspace(1) %next
  ret void
}

; compile: -mtriple=amdgcn-- -mcpu=gfx900
; expect: timed:
; expect: s_memtime s[0:1]
; expect: v_mul_f32_e32 v2, v2, v2
; expect: global_store_dword v[0:1], v2, off
; expect: s_memtime s[2:3]
; expect: s_waitcnt lgkmcnt(0)
; expect: s_sub_u32 s0, s2, s0
; expect: s_subb_u32 s1, s3, s1
; expect: v_mov_b32_e32 v2, s0
; expect: v_mov_b32_e32 v3, s1
; expect: global_store_dwordx2 v[0:1], v[2:3], off offset:8
; expect: s_endpgm
