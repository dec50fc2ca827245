; A constant lane goes in the instruction, and an address read from a lane gets a scalar load.
define amdgpu_cs i32 @load_from_lane(ptr addrspace(4) %pointers) {
  %pointer = call ptr addrspace(4) @llvm.amdgcn.readlane(ptr addrspace(4) %pointers, i32 32)
  %word = load i32, ptr addrspace(4) %pointer
  ret i32 %word
}

; compile: -mtriple=amdgcn-- -mcpu=gfx803
; expect: load_from_lane:
; expect: v_readlane_b32 s0, v0, 32
; expect: v_readlane_b32 s1, v1, 32
; expect: s_load_dword s0, s[0:1], 0x0
; expect: s_waitcnt lgkmcnt(0)
