; The cache intrinsics are one instruction each, where the GPU has it.
define amdgpu_cs void @flush() {
  call void @llvm.amdgcn.s.dcache.inv()
  call void @llvm.amdgcn.s.dcache.wb()
  call void @llvm.amdgcn.buffer.wbinvl1.vol()
  ret void
}

; compile: -mtriple=amdgcn-- -mcpu=gfx803
; expect: flush:
; expect: s_dcache_inv
; expect: s_dcache_wb
; expect: buffer_wbinvl1_vol
; expect: s_endpgm

; compile: -mtriple=amdgcn-- -mcpu=gfx1100
; error: llvm.amdgcn.s.dcache.wb needs s_dcache_wb, which gfx1100 lacks; it is available on gfx801, gfx802, gfx803, gfx805, gfx810, gfx900, gfx902, gfx904, gfx906, gfx908, gfx909, gfx90a, gfx90c, gfx942, gfx950, gfx1010, gfx1011, gfx1012, gfx1013
