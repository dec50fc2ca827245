/* isa/syntax/mnemonic.h: from a mnemonic to an Opcode, or to an error that says which GPUs have the instruction. */
#pragma once

#include "isa/syntax/scanner.h"

typedef struct {
    Opcode opcode;     /* OPCODE_INVALID after an error */
    bool is_dual;      /* it began with v_dual_ */
    bool has_suffix;   /* such as _e32 */
    Encoding encoding; /* the suffix's; _dpp stands for DPP8 too */
} Mnemonic;

Mnemonic scan_mnemonic(Scanner *scanner);
