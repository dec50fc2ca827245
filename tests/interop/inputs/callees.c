#include "shared.h"

Word twice(Word x) {
    return 2 * x;
}

Word square(Word x) {
    return x * x;
}

Word through(Unary *function, Word x) {
    return function(x) + 1;
}

Word where(Word x) {
    return mix(mix(x, ITEM), GROUP_WIDTH + 100 * GRID_HEIGHT);
}

#define MIX_IN(n)                                                          \
    hash = mix(mix(mix(hash, byte##n), half##n + flag##n), wide##n >> 20); \
    hash = mix(mix(hash, single##n), real##n)

Word mixed(MIXED_PARAMETERS(0), MIXED_PARAMETERS(1), MIXED_PARAMETERS(2), MIXED_PARAMETERS(3), MIXED_PARAMETERS(4)) {
    Word hash = LANE;
    MIX_IN(0);
    MIX_IN(1);
    MIX_IN(2);
    MIX_IN(3);
    MIX_IN(4);
    return hash;
}

Shorts3 short_vectors(Shorts3 shorts, Bytes4 bytes, Halves2 halves, Half half, Longs2 longs, unsigned __int128 huge) {
    return shorts.zxy + (Shorts3){bytes.x + 3 * bytes.w, (short)(halves.y + half), (longs.y >> 30) + (huge >> 90)};
}

Bytes4 reversed(Bytes4 bytes) {
    return bytes.wzyx;
}

signed char low_byte(Word x) {
    return x * 7;
}

Words40 long_vector(Word before, Words40 words, Word after) {
    return words * before + after;
}

Word sum_of_reversed(Words40 words) {
    Words40 result;
    UNROLLED(index, 40) {
        result[index] = words[39 - index];
    }
    return sum_of_lanes(result);
}

Small small_struct(Small small) {
    return (Small){small.half, small.real * 2, small.byte};
}

Large large_struct(Word before, Large large, Word after) {
    large.words[before % 37] += after;
    return large;
}

Word variadic(Word count, ...) {
    __builtin_va_list list;
    __builtin_va_start(list, count);
    Word hash = from_list(count, list);
    __builtin_va_end(list);
    return hash;
}

Word crowded_leaf(Word x) {
    UNDER_PRESSURE(140, 110, x, x + 1);
}

Word crowded_caller(Word x) {
    UNDER_PRESSURE(60, 70, x, crowded_leaf(x + 1));
}

Word pong(Word x) {
    return x ? mix(ping(x - 1), x) : 7;
}

Word skip(Word x) {
    __attribute__((musttail)) return land(x - 1);
}

NOINLINE Word fill(Word *words, Word count) {
    for (Word index = 0; index < count; index++)
        words[index] = mix(count, index);
    return count;
}

Word dynamic_frame(Word count) {
    Word hash = 0;
    for (Word round = 1; round < 3; round++) {
        Word words[count + round];
        fill(words, count + round);
        hash = mix(hash + crowded_leaf(count), words[count]);
    }
    return hash;
}

Word aligned_frame(Word x) {
    _Alignas(128) Word words[1100];
    Word *volatile address = words;
    fill(words + 1090, 10);
    return crowded_caller(x) + words[1090 + x % 10] + (Long)address % 128;
}

Word bump(LOCAL Word *word) {
    return ++*word;
}
