; Every kind of directive, for comparison with llvm-mc.
.set count, 3
width = count * 4 + 1 << 2    // GNU precedence: the shift binds tighter than the sum
.equ negative, -width

.macro load_many first, last=2, rest:vararg
  .if \first <= \last
    v_mov_b32 v[\first], \first + width
    load_many (\first + 1), \last
  .elseif \first == 3
    s_nop \@ & 7
    .exitm
  .else
    s_nop 1
  .endif
  .ifnb \rest
    .long \rest
  .endif
.endm

.text
.globl start
.protected start
.type start,@function
start:
    load_many 0
    load_many last=4, first=4
    load_many 9 8 0xbf800000, 0xbf800001
    .set index, 0
    .rept count
        s_mov_b32 s[index], index * 100
        .set index, index + 1
    .endr
    .irp register, v1, v5
        v_mov_b32 \register, 1.0
    .endr
    .irpc digit, 47
        s_mov_b32 s\digit\(), \digit
    .endr
1:  s_cbranch_scc0 1f   /* a comment
                           of two lines */
    s_cbranch_scc1 1b
1:  s_getpc_b64 s[0:1]
.Lafter:
    s_add_u32 s0, s0, (.Lend - .Lafter) & 0xffffffff
    s_add_u32 s0, s0, table@rel32@lo+4
    s_addc_u32 s1, s1, elsewhere@gotpcrel32@hi+12
    s_mov_b32 s2, width
    .p2align 6
.Lend:
    s_endpgm
.size start, . - start
later = 0x12345

.section .rodata
table:
    .byte 1, -1, 'a', '\n', ';'
    .short 0x1234, 017, 0b101
    .balign 8, 0xee
    .long negative, ~0 >> 40, 7 / -2, 7 % 3, !5, 2 < 3, 1 && 2, max(1, later, 3), .Lend - start
    .ascii "semi;colon\t\x41\101"
    .asciz "a", "b"
    .float 1.5
    .double -0.1
    .uleb128 624485
    .sleb128 -123456
    .fill 3, 2, 0x0102
    .zero 5
    .ifdef undefined_symbol
        .error "not reached"
    .endif
    .ifc same, same
        .byte 9
    .endif
.pushsection .data
    .weak "odd name"
"odd name": .quad table + 4, elsewhere
.popsection
    .byte .amdgcn.next_free_vgpr, .amdgcn.gfx_generation_number
.comm shared, 16, 8
