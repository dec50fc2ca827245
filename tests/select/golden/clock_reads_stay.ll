; Reads of a clock are neither merged nor dropped. GFX7 has no real-time clock.
define amdgpu_cs i64 @elapsed() {
  %unused = call i64 @llvm.amdgcn.s.memtime()
  %start = call i64 @llvm.amdgcn.s.memrealtime()
  %end = call i64 @llvm.amdgcn.s.memrealtime()
  %elapsed = sub i64 %end, %start
  ret i64 %elapsed
}

; compile: -mtriple=amdgcn-- -mcpu=gfx803
; expect: elapsed:
; expect: s_memtime s[0:1]
; expect: s_memrealtime s[2:3]
; expect: s_memrealtime s[8:9]
; expect: s_waitcnt lgkmcnt(0)
; expect: s_sub_u32 s2, s8, s2
; expect: s_subb_u32 s3, s9, s3
; expect: s_mov_b64 s[0:1], s[2:3]

; compile: -mtriple=amdgcn-- -mcpu=gfx700
; error: llvm.amdgcn.s.memrealtime needs s_memrealtime, which gfx700 lacks; it is available on gfx801, gfx802, gfx803, gfx805, gfx810, gfx900, gfx902, gfx904, gfx906, gfx908, gfx909, gfx90a, gfx90c, gfx942, gfx950, gfx1010, gfx1011, gfx1012, gfx1013, gfx1030, gfx1031, gfx1032, gfx1033, gfx1034, gfx1035, gfx1036
