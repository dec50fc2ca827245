/* Memory: vertex fetches, writes through the random access target, and the local data share. */
#include "emu/r600/arithmetic.h"
#include "emu/r600/wave.h"

enum { RETURNS_PER_WAVE = 64 };

static void check_alignment(const R600Wave *wave, uint32_t address, uint32_t size) {
    if (address % MIN(size, R600_WORD_BYTES))
        r600_fault(wave, "an access of %u bytes is misaligned, at 0x%x", size, address);
}

static _Noreturn void refuse(const R600Wave *wave, uint64_t address, size_t size, MemoryAccess access) {
    r600_fault(wave, "%s", memory_explain(&wave->dispatch->memory, address, size, access).bytes);
}

static void read_buffer(R600Wave *wave, uint32_t resource, uint32_t address, uint32_t *words, uint32_t size) {
    R600Dispatch *dispatch = wave->dispatch;
    if (resource == R600_BUFFER_RETURNS) {
        if (address / RETURNS_PER_WAVE != wave->number)
            r600_fault(wave, "word %u of the return buffer is another wave's", address);
        words[0] = wave->returned[address % RETURNS_PER_WAVE];
        return;
    }
    check_alignment(wave, address, size);
    if (resource == R600_BUFFER_CODE) {
        if (address >= dispatch->text.size)
            r600_fault(wave, "read at byte %u of the code, which has %zu bytes", address, dispatch->text.size);
        memcpy(words, dispatch->text.bytes + address, MIN(size, dispatch->text.size - address));
    } else if (resource == R600_BUFFER_GLOBAL || resource == R600_BUFFER_ARGUMENTS) {
        uint64_t full = address + (resource == R600_BUFFER_ARGUMENTS ? dispatch->arguments_address : 0);
        if (!memory_read(&dispatch->memory, full, words, size))
            refuse(wave, full, size, MEMORY_READ);
    } else {
        r600_fault(wave, "vertex buffer %u is not bound", resource);
    }
}

static void fetch(R600Wave *wave, const R600Instruction *instruction) {
    if (r600_rows[instruction->opcode].format != R600_FORMAT_VERTEX)
        r600_fault(wave, "graphics instructions and images are not emulated");
    const uint32_t *addresses = r600_register(wave, instruction->fetch.address_gpr, instruction->fetch.address[0]);
    R600_FOR_EACH_LANE (lane, wave->active) {
        uint32_t elements[R600_SWIZZLE_MASKED] = {[R600_SWIZZLE_ONE] = 1};
        read_buffer(wave, instruction->fetch.resource, addresses[lane] + instruction->fetch.offset, elements,
                    r600_rows[instruction->opcode].operands);
        FOR_EACH_INDEX (channel, R600_CHANNELS) {
            if (instruction->fetch.result[channel] != R600_SWIZZLE_MASKED)
                r600_register(wave, instruction->gpr, channel)[lane] = elements[instruction->fetch.result[channel]];
        }
    }
}

void r600_run_fetch_clause(R600Wave *wave, const R600Instruction *start) {
    if (start->flow.address % R600_FETCH_SLOTS)
        r600_fault(wave, "a fetch clause must start at an even address");
    if (start->flow.count >= r600_fetch_clause_limit(wave->dispatch->family))
        r600_fault(wave, "the fetch clause is too long");
    FOR_EACH_INDEX (index, start->flow.count + 1)
        fetch(wave, r600_load_instruction(wave, R600_IN_FETCH, start->flow.address + index * R600_FETCH_SLOTS));
}

static uint8_t *writable(const R600Wave *wave, uint64_t address, size_t size) {
    uint8_t *bytes = memory_find(&wave->dispatch->memory, address, size, MEMORY_WRITE);
    if (!bytes)
        refuse(wave, address, size, MEMORY_WRITE);
    return bytes;
}

/* Touches only the bytes that it can change, so that it may store the last byte of a buffer. */
static void mask_and_or(const R600Wave *wave, uint64_t address, uint32_t data, uint32_t mask) {
    for (; data | mask; address++, data >>= 8, mask >>= 8) {
        if ((uint8_t)(data | mask)) {
            uint8_t *byte = writable(wave, address, 1);
            *byte = (uint8_t)r600_evaluate_atomic(R600_RAT_MSKOR, *byte, data, mask);
        }
    }
}

static uint32_t update_word(uint8_t *bytes, R600Opcode opcode, uint32_t data, uint32_t other) {
    uint32_t old;
    memcpy(&old, bytes, sizeof old);
    uint32_t updated = r600_evaluate_atomic(opcode, old, data, other);
    memcpy(bytes, &updated, sizeof updated);
    return old;
}

void r600_run_global_write(R600Wave *wave, const R600Instruction *instruction) {
    R600Family family = wave->dispatch->family;
    R600Opcode opcode = instruction->opcode;
    const uint32_t *indexes = r600_register(wave, instruction->flow.index_gpr, R600_X);
    R600_FOR_EACH_LANE (lane, wave->active) {
        uint64_t address = (uint64_t)indexes[lane] * R600_WORD_BYTES;
        uint32_t data[R600_CHANNELS];
        FOR_EACH_INDEX (channel, R600_CHANNELS) {
            data[channel] = r600_register(wave, instruction->gpr, channel)[lane];
            if (instruction->flow.mask >> channel & 1)
                memcpy(writable(wave, address + channel * R600_WORD_BYTES, R600_WORD_BYTES), &data[channel],
                       R600_WORD_BYTES);
        }
        if (opcode == R600_RAT_MSKOR) {
            mask_and_or(wave, address, data[R600_X], data[R600_W]);
        } else if (r600_rows[opcode].format == R600_FORMAT_RAT_ATOMIC) {
            uint32_t old = update_word(writable(wave, address, R600_WORD_BYTES), opcode, data[R600_X],
                                       data[r600_compare_channel(family)]);
            if (r600_code(opcode, family) & R600_RETURNING && instruction->flow.acknowledge)
                wave->returning[lane] = old;
        }
    }
}

static uint32_t lds_access_size(R600Opcode opcode) {
    switch (opcode) {
    case R600_LDS_BYTE_WRITE:
    case R600_LDS_BYTE_READ_RET:
    case R600_LDS_UBYTE_READ_RET: return 1;
    case R600_LDS_SHORT_WRITE:
    case R600_LDS_SHORT_READ_RET:
    case R600_LDS_USHORT_READ_RET: return 2;
    default: return R600_WORD_BYTES;
    }
}

void r600_run_lds(R600Wave *wave, R600Opcode opcode, uint64_t lanes, R600Lanes sources[R600_MOST_SOURCES],
                  R600Lanes results) {
    R600Dispatch *dispatch = wave->dispatch;
    uint32_t size = lds_access_size(opcode);
    uint32_t operands = r600_rows[opcode].operands;
    R600_FOR_EACH_LANE (lane, lanes) {
        uint32_t address = sources[0][lane];
        if ((uint64_t)address + size > dispatch->lds_bytes)
            r600_fault(wave, "access at byte %u of LDS, which has %u bytes", address, dispatch->lds_bytes);
        check_alignment(wave, address, size);
        uint32_t old = 0;
        memcpy(&old, dispatch->lds + address, size);
        bool is_signed = opcode == R600_LDS_BYTE_READ_RET || opcode == R600_LDS_SHORT_READ_RET;
        results[lane] = is_signed ? (uint32_t)sign_extend(old, size * 8) : old;
        if (operands > 1) {
            uint32_t updated = r600_evaluate_atomic(opcode, old, sources[operands - 1][lane], sources[1][lane]);
            memcpy(dispatch->lds + address, &updated, size);
        }
    }
}
