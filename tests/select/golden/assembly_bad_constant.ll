; A constant that its constraint cannot hold is an error.
define amdgpu_cs void @too_large() {
  call void asm sideeffect "s_nop $0", "I"(i32 65)
  ret void
}

; compile: -mtriple=amdgcn-- -mcpu=gfx900
; error: inline assembly constraint 'I' does not suit its operand
