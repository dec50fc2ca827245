/* What the callers and the callees agree on. Both are built for the GPU, and for the host, which gives the answers. */
#pragma once

typedef unsigned int Word;
typedef unsigned long long Long;
typedef _Float16 Half;
typedef short Shorts3 __attribute__((ext_vector_type(3)));
typedef unsigned char Bytes4 __attribute__((ext_vector_type(4)));
typedef Half Halves2 __attribute__((ext_vector_type(2)));
typedef Long Longs2 __attribute__((ext_vector_type(2)));
typedef Word Words40 __attribute__((ext_vector_type(40)));
typedef Word Unary(Word);

typedef struct {
    signed char byte;
    double real;
    short half;
} Small;

typedef struct {
    Word words[37];
} Large;

enum { GROUP_X = 16, GROUP_Y = 3, GROUP_Z = 2, GROUP = GROUP_X * GROUP_Y * GROUP_Z };

#ifdef __AMDGPU__
#define LOCAL __attribute__((address_space(3)))
#define LANE                            \
    (__builtin_amdgcn_workitem_id_x() + \
     GROUP_X * (__builtin_amdgcn_workitem_id_y() + GROUP_Y * __builtin_amdgcn_workitem_id_z()))
#define ITEM (LANE + GROUP * __builtin_amdgcn_workgroup_id_y())
#define GROUP_WIDTH __builtin_amdgcn_workgroup_size_x()
#define GRID_HEIGHT __builtin_amdgcn_grid_size_y()
#define HIDE_IN(constraint, value) __asm__ volatile("" : constraint(value))
#else
extern Word host_item;
#define LOCAL
#define LANE (host_item % GROUP)
#define ITEM host_item
#define GROUP_WIDTH GROUP_X
#define GRID_HEIGHT (2 * GROUP_Y)
#define HIDE_IN(constraint, value)
#endif

#define NOINLINE __attribute__((noinline))
#define UNROLLED(index, count) _Pragma("unroll") for (Word index = 0; (index) < (count); (index)++)
#define MIXED_PARAMETERS(n) \
    signed char byte##n, unsigned short half##n, _Bool flag##n, Long wide##n, float single##n, double real##n

static inline Word mix(Word hash, Word word) {
    return (hash ^ word) * 0x9e3779b1U + (hash >> 15);
}

/* Keeps so many vector and scalar values across a call, which some lanes skip. */
#define UNDER_PRESSURE(vector_count, scalar_count, x, call)      \
    Word vectors[vector_count], scalars[scalar_count], hash = x; \
    UNROLLED(index, vector_count) {                              \
        vectors[index] = mix(x, index);                          \
        HIDE_IN("+v", vectors[index]);                           \
    }                                                            \
    UNROLLED(index, scalar_count) {                              \
        scalars[index] = (vector_count) * 1000 + index;          \
        HIDE_IN("+s", scalars[index]);                           \
    }                                                            \
    if ((x) % 5 != 2)                                            \
        hash = call;                                             \
    UNROLLED(index, scalar_count) {                              \
        HIDE_IN("+s", scalars[index]);                           \
        hash = mix(hash, scalars[index]);                        \
    }                                                            \
    UNROLLED(index, vector_count) {                              \
        HIDE_IN("+v", vectors[index]);                           \
        hash = mix(hash, vectors[index]);                        \
    }                                                            \
    return hash

Unary twice, square, where, crowded_leaf, crowded_caller, ping, pong, hop, skip, land, aligned_frame;
Word through(Unary *function, Word x);
Word mixed(MIXED_PARAMETERS(0), MIXED_PARAMETERS(1), MIXED_PARAMETERS(2), MIXED_PARAMETERS(3), MIXED_PARAMETERS(4));
Shorts3 short_vectors(Shorts3 shorts, Bytes4 bytes, Halves2 halves, Half half, Longs2 longs, unsigned __int128 huge);
Bytes4 reversed(Bytes4 bytes);
signed char low_byte(Word x);
Words40 long_vector(Word before, Words40 words, Word after);
Word sum_of_lanes(Words40 words);
Word sum_of_reversed(Words40 words);
Small small_struct(Small small);
Large large_struct(Word before, Large large, Word after);
Word variadic(Word count, ...);
Word from_list(Word count, __builtin_va_list list);
Word fill(Word *words, Word count);
Word dynamic_frame(Word count);
Word bump(LOCAL Word *word);
