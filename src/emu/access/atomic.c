#include "emu/access/atomic.h"

typedef enum {
    ATOMIC_SWAP,
    ATOMIC_COMPARE_SWAP,
    ATOMIC_ADD,
    ATOMIC_SUBTRACT,
    ATOMIC_SUBTRACT_FROM,
    ATOMIC_SUBTRACT_CLAMPED,
    ATOMIC_SUBTRACT_IF_FITS,
    ATOMIC_WRAP,
    ATOMIC_INCREMENT,
    ATOMIC_DECREMENT,
    ATOMIC_MINIMUM,
    ATOMIC_MAXIMUM,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_XOR,
    ATOMIC_MASKED_OR,
} AtomicOperation;

/* The kind is for the names that have no type. */
typedef struct {
    const char *verb;
    AtomicOperation operation;
    NumberKind kind;
} AtomicRow;

static const AtomicRow rows[] = {
    {"swap", ATOMIC_SWAP, NUMBER_UNSIGNED},
    {"wrxchg", ATOMIC_SWAP, NUMBER_UNSIGNED},
    {"cmpswap", ATOMIC_COMPARE_SWAP, NUMBER_UNSIGNED},
    {"fcmpswap", ATOMIC_COMPARE_SWAP, NUMBER_IEEE},
    {"cmpst", ATOMIC_COMPARE_SWAP, NUMBER_UNSIGNED},
    {"cmpstore", ATOMIC_COMPARE_SWAP, NUMBER_UNSIGNED},
    {"add", ATOMIC_ADD, NUMBER_UNSIGNED},
    {"add_flt", ATOMIC_ADD, NUMBER_IEEE},
    {"sub", ATOMIC_SUBTRACT, NUMBER_UNSIGNED},
    {"rsub", ATOMIC_SUBTRACT_FROM, NUMBER_UNSIGNED},
    {"csub", ATOMIC_SUBTRACT_CLAMPED, NUMBER_UNSIGNED},
    {"sub_clamp", ATOMIC_SUBTRACT_CLAMPED, NUMBER_UNSIGNED},
    {"cond_sub", ATOMIC_SUBTRACT_IF_FITS, NUMBER_UNSIGNED},
    {"wrap", ATOMIC_WRAP, NUMBER_UNSIGNED},
    {"inc", ATOMIC_INCREMENT, NUMBER_UNSIGNED},
    {"dec", ATOMIC_DECREMENT, NUMBER_UNSIGNED},
    {"min", ATOMIC_MINIMUM, NUMBER_UNSIGNED},
    {"umin", ATOMIC_MINIMUM, NUMBER_UNSIGNED},
    {"smin", ATOMIC_MINIMUM, NUMBER_SIGNED},
    {"fmin", ATOMIC_MINIMUM, NUMBER_IEEE},
    {"max", ATOMIC_MAXIMUM, NUMBER_UNSIGNED},
    {"umax", ATOMIC_MAXIMUM, NUMBER_UNSIGNED},
    {"smax", ATOMIC_MAXIMUM, NUMBER_SIGNED},
    {"fmax", ATOMIC_MAXIMUM, NUMBER_IEEE},
    {"and", ATOMIC_AND, NUMBER_UNSIGNED},
    {"or", ATOMIC_OR, NUMBER_UNSIGNED},
    {"xor", ATOMIC_XOR, NUMBER_UNSIGNED},
    {"mskor", ATOMIC_MASKED_OR, NUMBER_UNSIGNED},
};

bool atomic_parse(Mnemonic *name, Atomic *atomic) {
    bool is_wide = mnemonic_take(name, "x2"), is_packed = mnemonic_take(name, "pk");
    mnemonic_take(name, "rtn");
    const AtomicRow *row = MNEMONIC_FIND(name, rows);
    if (!row)
        return false;
    Number type = is_wide ? DOUBLE_NUMBER : FLOAT_NUMBER;
    type.kind = row->kind;
    *atomic = (Atomic){row->operation, is_packed, mnemonic_is(name, "cmpst"), name->type_count ? name->types[0] : type};
    mnemonic_rename(name, "");
    return true;
}

static uint64_t apply_real(const Atomic *atomic, uint64_t old, uint64_t first, uint64_t second, bool flushes) {
    Number type = atomic->type;
    double a = number_decode(type, old), b = number_decode(type, first);
    switch (atomic->operation) {
    case ATOMIC_MINIMUM: return double_to_bits(real_minimum_number(a, b)) == double_to_bits(a) ? old : first;
    case ATOMIC_MAXIMUM: return double_to_bits(real_maximum_number(a, b)) == double_to_bits(a) ? old : first;
    case ATOMIC_COMPARE_SWAP: return a == number_decode(type, second) ? first : old;
    default: break;
    }
    double sum = flushes ? number_flush(type, number_flush(type, a) + number_flush(type, b)) : a + b;
    return type.bits == 64 ? double_to_bits(sum) : number_encode(type, sum, (Rounding){0});
}

static uint64_t apply_integer(const Atomic *atomic, uint64_t old, uint64_t first, uint64_t second) {
    uint32_t bits = atomic->type.bits;
    bool is_less = atomic->type.kind == NUMBER_SIGNED ? sign_extend(old, bits) < sign_extend(first, bits) : old < first;
    switch ((AtomicOperation)atomic->operation) {
    case ATOMIC_SWAP: break;
    case ATOMIC_COMPARE_SWAP: return old == second ? first : old;
    case ATOMIC_ADD: return old + first;
    case ATOMIC_SUBTRACT: return old - first;
    case ATOMIC_SUBTRACT_FROM: return first - old;
    case ATOMIC_SUBTRACT_CLAMPED: return is_less ? 0 : old - first;
    case ATOMIC_SUBTRACT_IF_FITS: return is_less ? old : old - first;
    case ATOMIC_WRAP: return is_less ? old + second : old - first;
    case ATOMIC_INCREMENT: return is_less ? old + 1 : 0;
    case ATOMIC_DECREMENT: return old == 0 || old > first ? first : old - 1;
    case ATOMIC_MINIMUM: return is_less ? old : first;
    case ATOMIC_MAXIMUM: return is_less ? first : old;
    case ATOMIC_AND: return old & first;
    case ATOMIC_OR: return old | first;
    case ATOMIC_XOR: return old ^ first;
    case ATOMIC_MASKED_OR: return (old & ~first) | second;
    }
    return first;
}

uint64_t atomic_apply(const Atomic *atomic, uint64_t old, uint64_t first, uint64_t second, bool flushes) {
    if (atomic->compares_first)
        SWAP(uint64_t, first, second);
    if (!number_is_real(atomic->type))
        return apply_integer(atomic, old, first, second);
    uint64_t high = atomic->is_packed ? apply_real(atomic, old >> 16, first >> 16, 0, flushes) : 0;
    return high << 16 | apply_real(atomic, old, first, second, flushes);
}
