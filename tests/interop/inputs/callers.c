/* Each case is a kernel that makes its calls twice: itself, then from a function that a callee calls back. */
#include "shared.h"

#ifdef __AMDGPU__
/* llc claims only the registers of its own module for a kernel, so the kernel names the last that a callee may use. */
#define KERNEL(name)                                                                           \
    __attribute__((amdgpu_kernel, amdgpu_flat_work_group_size(1, 256))) void name(Word *out) { \
        __asm__ volatile("; claims" ::: "v127", "s101");                                       \
        out[2 * ITEM] = name##_body(ITEM);                                                     \
        out[2 * ITEM + 1] = ITEM % 3 ? through(name##_function, ITEM) : 0;                     \
    }
#define UNSET __attribute__((loader_uninitialized))
extern LOCAL Word dynamic_words[];
#else
#define KERNEL(name)
#define UNSET
Word host_item;
static Word dynamic_words[GROUP];
#endif

#define CASE(name)                                                         \
    __attribute__((always_inline)) static inline Word name##_body(Word x); \
    Word name##_function(Word x) {                                         \
        return name##_body(x);                                             \
    }                                                                      \
    KERNEL(name)                                                           \
    static inline Word name##_body(Word x)

#define MIXED_ARGUMENTS(n) x * 5 + (n), x * 999 + (n), (x >> (n)) & 1, x * 0x123456789ULL + (n), x + (n), 3.0 * x + (n)

CASE(mixed_arguments) {
    return mixed(MIXED_ARGUMENTS(0), MIXED_ARGUMENTS(1), MIXED_ARGUMENTS(2), MIXED_ARGUMENTS(3), MIXED_ARGUMENTS(4));
}

CASE(narrow_values) {
    Shorts3 shorts = short_vectors((Shorts3){x, -x, 9}, reversed((Bytes4){x, 2, 3, x * 3}), (Halves2){1, x}, 5,
                                   (Longs2){1, (Long)x << 31}, (unsigned __int128)x << 93);
    return mix(mix(shorts.x, shorts.y), shorts.z) + low_byte(x);
}

NOINLINE Word sum_of_lanes(Words40 words) {
    Word hash = 0;
    UNROLLED(index, 40) {
        hash = mix(hash, words[index]);
    }
    return hash;
}

CASE(stack_arguments) {
    Words40 words;
    UNROLLED(index, 40) {
        words[index] = x + index;
    }
    return sum_of_reversed(long_vector(x, words, 11));
}

CASE(structs) {
    Large large;
    fill(large.words, 37);
    Large changed = large_struct(x, large, x + 1);
    Small small = small_struct((Small){-3, x, x});
    return mix(mix(large.words[x % 37], changed.words[x % 37]), small.byte + small.half * (Word)small.real);
}

Word from_list(Word count, __builtin_va_list list) {
    Word hash = 0;
    while (count--) {
        hash = mix(hash, __builtin_va_arg(list, int));
        hash = mix(hash, __builtin_va_arg(list, double));
        hash = mix(hash, __builtin_va_arg(list, Small).half);
        hash = mix(hash, __builtin_va_arg(list, Long) >> 32);
    }
    return hash;
}

CASE(variadics) {
    Small small = {1, 2, x};
    return variadic(x % 3, (char)5, x * 2.0, small, (Long)x << 33, x, 4.0F, small, 1ULL << 40) + variadic(0);
}

CASE(divergent_callees) {
    static Unary *const table[] = {twice, square, where, crowded_leaf, pong};
    return table[x % 5](x % 7) + table[ITEM / GROUP](x);
}

NOINLINE Word ping(Word x) {
    return x ? mix(pong(x - 1), pong(x / 3)) : 3;
}

CASE(recursion) {
    return ping(x % 8);
}

NOINLINE Word hop(Word x) {
    __attribute__((musttail)) return skip(3 * x);
}

NOINLINE Word land(Word x) {
    __attribute__((musttail)) return where(x + 5);
}

CASE(tail_calls) {
    return hop(x);
}

CASE(dynamic_allocas) {
    Word *words = __builtin_alloca(4 * (x % 9 + 1));
    fill(words, x % 9 + 1);
    return dynamic_frame(x % 6) + words[x % 9];
}

CASE(large_frames) {
    return aligned_frame(x);
}

CASE(saved_registers) {
    UNDER_PRESSURE(100, 90, x, crowded_caller(x + 1));
}

CASE(identity) {
    return where(x);
}

static LOCAL Word fixed_words[GROUP] UNSET;

CASE(local_memory) {
    fixed_words[LANE] = x;
    dynamic_words[LANE] = 3 * x;
    Word hash = mix(bump(&fixed_words[LANE]), bump(&dynamic_words[LANE]));
    return mix(hash + fixed_words[LANE], dynamic_words[LANE]);
}
