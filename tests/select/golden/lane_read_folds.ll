; A lane read of a constant or a uniform value is no instruction, and a descriptor read from a lane stays scalar.
define amdgpu_cs { i32, i32 } @folded(i32 inreg %uniform, i32 inreg %lane) {
  %a = call i32 @llvm.amdgcn.readlane.i32(i32 %uniform, i32 %lane)
  %b = call i32 @llvm.amdgcn.readfirstlane(i32 32)
  %first = insertvalue { i32, i32 } poison, i32 %a, 0
  %both = insertvalue { i32, i32 } %first, i32 %b, 1
  ret { i32, i32 } %both
}

define amdgpu_cs i32 @through_descriptor(<4 x i32> %descriptors, i32 inreg %lane) {
  %descriptor = call <4 x i32> @llvm.amdgcn.readlane.v4i32(<4 x i32> %descriptors, i32 %lane)
  %word = call i32 @llvm.amdgcn.s.buffer.load.i32(<4 x i32> %descriptor, i32 16, i32 0)
  ret i32 %word
}

; compile: -mtriple=amdgcn-- -mcpu=tahiti
; expect: folded:
; expect: s_mov_b32 s1, 32
; expect: through_descriptor:
; expect: v_readlane_b32 s8, v0, s0
; expect: v_readlane_b32 s9, v1, s0
; expect: v_readlane_b32 s10, v2, s0
; expect: v_readlane_b32 s11, v3, s0
; expect: s_nop 3
; expect: s_buffer_load_dword s0, s[8:11], 0x4
; expect: s_waitcnt lgkmcnt(0)
