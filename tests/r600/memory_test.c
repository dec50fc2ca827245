/* Narrow values in private and local memory, large frames, and atomics. */
#include "r600/harness.h"

enum { LANES = 64, LANE_BYTES = 32, LANE_WORDS = LANE_BYTES / 4 };

#define KERNEL                                                                           \
    "define amdgpu_kernel void @test(ptr addrspace(1) %%out, ptr addrspace(1) %%in) {\n" \
    "  %%id = call i32 @llvm.r600.read.tidig.x()\n"

static void fill_randomly(uint32_t *words, size_t count) {
    uint64_t seed = count;
    FOR_EACH_INDEX (index, count)
        words[index] = next_random(&seed);
}

/* Each lane truncates its input, stores it somewhere in a private copy of that input, and gives the whole copy back. */
static const char *truncating_store(Arena *arena, uint32_t count, uint32_t bits, uint32_t alignment, uint32_t places) {
    return string_format(arena,
                         KERNEL "  %%frame = alloca [32 x i8], align 16, addrspace(5)\n"
                                "  %%from = getelementptr [8 x i32], ptr addrspace(1) %%in, i32 %%id\n"
                                "  %%to = getelementptr [8 x i32], ptr addrspace(1) %%out, i32 %%id\n"
                                "  %%before = load <8 x i32>, ptr addrspace(1) %%from, align 4\n"
                                "  store volatile <8 x i32> %%before, ptr addrspace(5) %%frame, align 16\n"
                                "  %%wide = load <%u x i32>, ptr addrspace(1) %%from, align 4\n"
                                "  %%narrow = trunc <%u x i32> %%wide to <%u x i%u>\n"
                                "  %%place = urem i32 %%id, %u\n"
                                "  %%at = getelementptr [%u x i8], ptr addrspace(5) %%frame, i32 %%place\n"
                                "  store <%u x i%u> %%narrow, ptr addrspace(5) %%at, align %u\n"
                                "  %%after = load volatile <8 x i32>, ptr addrspace(5) %%frame, align 16\n"
                                "  store <8 x i32> %%after, ptr addrspace(1) %%to, align 4\n"
                                "  ret void\n}\n",
                         count, count, count, bits, places, alignment, count, bits, alignment)
        .bytes;
}

static void check_truncating_store(Build build, uint32_t count, uint32_t bytes, uint32_t alignment) {
    uint32_t in[LANES][LANE_WORDS], out[LANES][LANE_WORDS], expected[LANES][LANE_WORDS];
    uint32_t places = (LANE_BYTES - count * bytes) / alignment + 1;
    fill_randomly((uint32_t *)in, LANES * LANE_WORDS);
    memcpy(expected, in, sizeof in);
    FOR_EACH_INDEX (lane, LANES) {
        FOR_EACH_INDEX (element, count)
            memcpy((char *)expected[lane] + lane % places * alignment + element * bytes, &in[lane][element], bytes);
    }
    String object =
        succeeded(compile(build, truncating_store(build.arena, count, bytes * 8, alignment, places), "obj"));
    succeeded(run(build, object, LANES, out, sizeof out, in, sizeof in));
    assert_memory_equal(out, expected, sizeof out);
}

static void truncating_private_stores_keep_their_neighbours(void **state) {
    static const uint32_t counts[] = {1, 2, 3, 4, 5, 8};
    FOR_EACH_INDEX (build, BUILD_COUNT) {
        FOR_EACH_INDEX (count, COUNT_OF(counts)) {
            for (uint32_t alignment = 1; alignment <= 8; alignment *= 2) {
                check_truncating_store(nth_build(state, build), counts[count], 1, alignment);
                check_truncating_store(nth_build(state, build), counts[count], 2, alignment);
            }
        }
    }
}

static void a_whole_word_is_written_without_a_read(void **state) {
    Build build = build_for(state, "redwood");
    String whole = succeeded(compile(build, truncating_store(build.arena, 4, 8, 4, 8), "asm"));
    assert_int_equal(count_occurrences(whole, "MOVA_INT"), 1);
    String part = succeeded(compile(build, truncating_store(build.arena, 2, 8, 2, 16), "asm"));
    assert_int_equal(count_occurrences(part, "MOVA_INT"), 2);
}

/* Lane 0 widens the bytes that the lanes have put in LDS. */
static const char *widening_load(Arena *arena, uint32_t count, const char *extension, uint32_t bits) {
    return string_format(arena,
                         "@bytes = internal addrspace(3) global [64 x i8] poison, align 32\n" KERNEL
                         "  %%from = getelementptr i8, ptr addrspace(1) %%in, i32 %%id\n"
                         "  %%byte = load i8, ptr addrspace(1) %%from\n"
                         "  %%at = getelementptr i8, ptr addrspace(3) @bytes, i32 %%id\n"
                         "  store i8 %%byte, ptr addrspace(3) %%at\n"
                         "  call void @llvm.r600.group.barrier()\n"
                         "  %%narrow = load <%u x i8>, ptr addrspace(3) @bytes\n"
                         "  %%wide = %s <%u x i8> %%narrow to <%u x i%u>\n"
                         "  store <%u x i%u> %%wide, ptr addrspace(1) %%out\n"
                         "  ret void\n}\n",
                         count, extension, count, count, bits, count, bits)
        .bytes;
}

static void check_widening_load(Build build, uint32_t count, bool is_signed, uint32_t bytes) {
    const char *ir = widening_load(build.arena, count, is_signed ? "sext" : "zext", bytes * 8);
    uint32_t in[LANES / 4];
    char out[LANES * 4];
    fill_randomly(in, COUNT_OF(in));
    succeeded(run(build, succeeded(compile(build, ir, "obj")), LANES, out, sizeof out, in, sizeof in));
    FOR_EACH_INDEX (index, count) {
        int32_t expected = is_signed ? ((int8_t *)in)[index] : ((uint8_t *)in)[index];
        assert_memory_equal(out + index * bytes, &expected, bytes);
    }

    /* One instruction an element. The only other right shift makes the index of the stores. */
    String listing = succeeded(compile(build, ir, "asm"));
    uint32_t extractions = count_occurrences(listing, "BFE_") + count_occurrences(listing, "ASHR") +
                           count_occurrences(listing, "LSHR") + count_occurrences(listing, "AND_INT");
    assert_in_range(extractions, count / 2, count + 1);
    assert_int_equal(count_occurrences(listing, "LDS_READ_RET"), count / 4);
    assert_int_equal(count_occurrences(listing, "AR.x"), 0);
}

static void bytes_from_lds_take_one_instruction_each(void **state) {
    for (uint32_t build = 0; build < BUILD_COUNT; build += 2) {
        for (uint32_t count = 4; count <= 32; count *= 2) {
            FOR_EACH_INDEX (variant, 4)
                check_widening_load(nth_build(state, build), count, variant & 1, variant & 2 ? 4 : 2);
        }
    }
}

static void a_large_frame_uses_every_channel(void **state) {
    enum { WORDS = 300 };
    String ir = string_format(build_for(state, "cedar").arena,
                              KERNEL "  %%frame = alloca [%u x i32], addrspace(5)\n"
                                     "  br label %%fill\n"
                                     "fill:\n"
                                     "  %%i = phi i32 [0, %%0], [%%next, %%fill]\n"
                                     "  %%slot = getelementptr i32, ptr addrspace(5) %%frame, i32 %%i\n"
                                     "  store i32 %%i, ptr addrspace(5) %%slot\n"
                                     "  %%next = add i32 %%i, 1\n"
                                     "  %%more = icmp ult i32 %%next, %u\n"
                                     "  br i1 %%more, label %%fill, label %%read\n"
                                     "read:\n"
                                     "  %%byte = mul i32 %%id, 17\n"
                                     "  %%at = getelementptr i8, ptr addrspace(5) %%frame, i32 %%byte\n"
                                     "  store i8 -1, ptr addrspace(5) %%at\n"
                                     "  %%index = lshr i32 %%byte, 2\n"
                                     "  %%from = getelementptr i32, ptr addrspace(5) %%frame, i32 %%index\n"
                                     "  %%word = load i32, ptr addrspace(5) %%from\n"
                                     "  %%to = getelementptr i32, ptr addrspace(1) %%out, i32 %%id\n"
                                     "  store i32 %%word, ptr addrspace(1) %%to\n"
                                     "  ret void\n}\n",
                              WORDS, WORDS);
    FOR_EACH_INDEX (index, BUILD_COUNT) {
        Build build = nth_build(state, index);
        uint32_t out[LANES] = {0};
        succeeded(run(build, succeeded(compile(build, ir.bytes, "obj")), LANES, out, sizeof out, out, sizeof out));
        FOR_EACH_INDEX (lane, LANES)
            assert_int_equal(out[lane], lane * 17 / 4 | 0xffu << lane * 17 % 4 * 8);
    }
}

/* The mask changes no bit of the byte address, but the register's number needs it. */
static void a_private_index_loses_its_high_bits(void **state) {
    static const char ir[] = "define amdgpu_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {\n"
                             "  %frame = alloca [4 x i32], align 16, addrspace(5)\n"
                             "  store volatile <4 x i32> <i32 5, i32 6, i32 7, i32 8>, ptr addrspace(5) %frame\n"
                             "  %tagged = load i32, ptr addrspace(1) %in\n"
                             "  %index = and i32 %tagged, 1073741823\n"
                             "  %at = getelementptr inbounds i32, ptr addrspace(5) %frame, i32 %index\n"
                             "  %word = load volatile i32, ptr addrspace(5) %at\n"
                             "  store i32 %word, ptr addrspace(1) %out\n"
                             "  ret void\n}\n";
    FOR_EACH_INDEX (index, BUILD_COUNT) {
        Build build = nth_build(state, index);
        uint32_t out = 0, tagged = 0xc0000002;
        succeeded(run(build, succeeded(compile(build, ir, "obj")), 1, &out, sizeof out, &tagged, sizeof tagged));
        assert_int_equal(out, 7);
    }
}

/* Every lane takes a ticket and marks it, so the marks are complete only if no two tickets were alike. */
static void atomics_return_the_old_value(void **state) {
    enum { ITEMS = 200 };
    static const char ir[] = "@tickets = internal addrspace(3) global i32 poison\n"
                             "define amdgpu_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {\n"
                             "  store i32 0, ptr addrspace(3) @tickets\n"
                             "  call void @llvm.r600.group.barrier()\n"
                             "  %local = atomicrmw add ptr addrspace(3) @tickets, i32 1 monotonic\n"
                             "  %global = atomicrmw add ptr addrspace(1) %in, i32 1 monotonic\n"
                             "  %first = getelementptr i32, ptr addrspace(1) %out, i32 %local\n"
                             "  %second = getelementptr i32, ptr addrspace(1) %out, i32 %global\n"
                             "  %a = atomicrmw or ptr addrspace(1) %first, i32 1 monotonic\n"
                             "  %b = atomicrmw nand ptr addrspace(1) %second, i32 -1 monotonic\n"
                             "  %c = atomicrmw xor ptr addrspace(1) %second, i32 -3 monotonic\n"
                             "  ret void\n}\n";
    FOR_EACH_INDEX (index, BUILD_COUNT) {
        Build build = nth_build(state, index);
        uint32_t out[ITEMS] = {0}, counter = 0;
        succeeded(run(build, succeeded(compile(build, ir, "obj")), ITEMS, out, sizeof out, &counter, sizeof counter));
        FOR_EACH_INDEX (item, ITEMS)
            assert_int_equal(out[item], 3);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        R600_TEST(truncating_private_stores_keep_their_neighbours),
        R600_TEST(a_whole_word_is_written_without_a_read),
        R600_TEST(bytes_from_lds_take_one_instruction_each),
        R600_TEST(a_large_frame_uses_every_channel),
        R600_TEST(a_private_index_loses_its_high_bits),
        R600_TEST(atomics_return_the_old_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
