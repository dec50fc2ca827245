; A DPP move folds into its user where the old value is that operation's identity.
define amdgpu_cs float @scan_step(i32 %word) {
  %left = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %word, i32 273, i32 15, i32 14, i1 false)
  %sum = add i32 %word, %left
  %result = bitcast i32 %sum to float
  ret float %result
}

; compile: -mtriple=amdgcn-- -mcpu=gfx1030
; expect: scan_step:
; expect: v_add_nc_u32_dpp v0, v0, v0 row_shr:1 row_mask:0xf bank_mask:0xe

; compile: -mtriple=amdgcn-- -mcpu=gfx700
; error: llvm.amdgcn.update.dpp needs GFX8 or later, and gfx700 is older
