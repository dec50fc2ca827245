/* isa/r600/group.h: what one ALU group may hold: its slots, its read ports and its literals.
 *
 * A group reads its operands over three cycles. In each, every channel of the register file delivers one register; an
 * instruction's bank swizzle says in which cycle each of its sources is read. */
#pragma once

#include "isa/r600/instruction.h"

enum {
    R600_SLOT_TRANS = R600_CHANNELS, /* after the four vector slots, each of which writes its own channel */
    R600_SLOTS,
    R600_GROUP_LITERALS = 4,
    R600_GROUP_MOST_SLOTS = R600_SLOTS + R600_GROUP_LITERALS / 2,
    R600_READ_CYCLES = 3,
    R600_VECTOR_SWIZZLES = 6,
    R600_TRANS_SWIZZLES = 4,
};

typedef enum {
    R600_ISSUE_ANY,
    R600_ISSUE_VECTOR,
    R600_ISSUE_TRANS,
    R600_ISSUE_THREE, /* repeated in X, Y and Z, and in W if that is the result's channel */
    R600_ISSUE_FOUR,  /* in all four vector slots */
} R600Issue;

R600Issue r600_issue(R600Family family, R600Opcode opcode);

typedef enum { R600_READ_FREE, R600_READ_GPR, R600_READ_CONSTANT, R600_READ_INLINE, R600_READ_PREVIOUS } R600ReadKind;

/* A source, as far as ports go. Equal keys are the same register or constant; a key is never zero. */
typedef struct {
    uint8_t kind, channel;
    uint32_t key;
} R600Read;

/* Zeroed, all ports are free. */
typedef struct {
    uint32_t gprs[R600_READ_CYCLES][R600_CHANNELS];
    uint32_t constants[R600_CHANNELS];
} R600Ports;

/* Takes the ports for one instruction. After false, the ports are in no useful state. */
bool r600_take_ports(R600Ports *ports, R600Family family, const R600Read reads[R600_MOST_SOURCES], uint32_t slot,
                     uint32_t bank_swizzle);

/* A decoded group. */
typedef struct {
    R600Instruction instructions[R600_SLOTS];
    uint8_t slots[R600_SLOTS]; /* of each instruction */
    uint32_t count;
    uint32_t literals[R600_GROUP_LITERALS];
    uint32_t size; /* in 8-byte slots, with the literals */
} R600Group;

/* Reads a group from the `room` slots that are left of a clause. Returns NULL, or why there is none. */
const char *r600_decode_group(R600Family family, const uint8_t *bytes, uint32_t room, R600Group *group);
/* Fills in the slots. Returns NULL, or why the hardware cannot issue the group. */
const char *r600_check_group(R600Family family, R600Group *group);
