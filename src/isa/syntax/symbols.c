#include "isa/syntax/symbols.h"

enum {
    LARGEST_DECIMAL = 64,

    HWREG_ID_BITS = 6,
    HWREG_OFFSET_SHIFT = 6,
    HWREG_SIZE_SHIFT = 11,
    HWREG_BITS = 32,

    MESSAGE_GS = 2,
    MESSAGE_GS_DONE = 3,
    MESSAGE_SYSTEM = 15,
    MESSAGE_OPERATION_SHIFT = 4,
    MESSAGE_MOST_OPERATION = 7,
    MESSAGE_STREAM_SHIFT = 8,
    MESSAGE_MOST_STREAM = 3,

    INDEX_MODES = 4,
    VERSION_MASK = 0xff,
    FIRST_VERSION_BIT = 13,
    MOST_ATTRIBUTE = 32,
};

#define GFX9_TO(column) COLUMNS(GFX9, column)

/* clang-format off */
static const Name hardware_registers[] = {
    NAME("HW_REG_WAVE_MODE",               1, ONLY(GFX12)),
    NAME("HW_REG_WAVE_STATUS",             2, ONLY(GFX12)),
    NAME("HW_REG_WAVE_STATE_PRIV",         4, ONLY(GFX12)),
    NAME("HW_REG_WAVE_GPR_ALLOC",          5, ONLY(GFX12)),
    NAME("HW_REG_WAVE_LDS_ALLOC",          6, ONLY(GFX12)),
    NAME("HW_REG_PERF_SNAPSHOT_DATA",     10, ONLY(GFX12)),
    NAME("HW_REG_PERF_SNAPSHOT_PC_LO",    11, ONLY(GFX12)),
    NAME("HW_REG_PERF_SNAPSHOT_PC_HI",    12, ONLY(GFX12)),
    NAME("HW_REG_PERF_SNAPSHOT_DATA1",    15, ONLY(GFX12)),
    NAME("HW_REG_PERF_SNAPSHOT_DATA2",    16, ONLY(GFX12)),
    NAME("HW_REG_WAVE_EXCP_FLAG_PRIV",    17, ONLY(GFX12)),
    NAME("HW_REG_WAVE_EXCP_FLAG_USER",    18, ONLY(GFX12)),
    NAME("HW_REG_WAVE_TRAP_CTRL",         19, ONLY(GFX12)),
    NAME("HW_REG_WAVE_SCRATCH_BASE_LO",   20, ONLY(GFX12)),
    NAME("HW_REG_WAVE_SCRATCH_BASE_HI",   21, ONLY(GFX12)),
    NAME("HW_REG_WAVE_HW_ID1",            23, ONLY(GFX12)),
    NAME("HW_REG_WAVE_HW_ID2",            24, ONLY(GFX12)),
    NAME("HW_REG_WAVE_SCHED_MODE",        26, ONLY(GFX12)),
    NAME("HW_REG_SHADER_CYCLES_LO",       29, ONLY(GFX12)),
    NAME("HW_REG_SHADER_CYCLES_HI",       30, ONLY(GFX12)),
    NAME("HW_REG_WAVE_DVGPR_ALLOC_LO",    31, ONLY(GFX12)),
    NAME("HW_REG_WAVE_DVGPR_ALLOC_HI",    32, ONLY(GFX12)),

    NAME("HW_REG_MODE",                    1, EVERY_COLUMN),
    NAME("HW_REG_STATUS",                  2, EVERY_COLUMN),
    NAME("HW_REG_TRAPSTS",                 3, UNTIL(GFX11)),
    NAME("HW_REG_HW_ID",                   4, UNTIL(CDNA3)),
    NAME("HW_REG_GPR_ALLOC",               5, EVERY_COLUMN),
    NAME("HW_REG_LDS_ALLOC",               6, EVERY_COLUMN),
    NAME("HW_REG_IB_STS",                  7, EVERY_COLUMN),
    NAME("HW_REG_SH_MEM_BASES",           15, GFX9_TO(GFX11)),
    NAME("HW_REG_TBA_LO",                 16, GFX9_TO(GFX10)),
    NAME("HW_REG_TBA_HI",                 17, GFX9_TO(GFX10)),
    NAME("HW_REG_TMA_LO",                 18, GFX9_TO(GFX10)),
    NAME("HW_REG_TMA_HI",                 19, GFX9_TO(GFX10)),
    NAME("HW_REG_PERF_SNAPSHOT_PC_LO",    18, ONLY(GFX11)),
    NAME("HW_REG_PERF_SNAPSHOT_PC_HI",    19, ONLY(GFX11)),
    NAME("HW_REG_FLAT_SCR_LO",            20, COLUMNS(GFX10, GFX11)),
    NAME("HW_REG_FLAT_SCR_HI",            21, COLUMNS(GFX10, GFX11)),
    {    "HW_REG_XNACK_MASK",             22, ONLY(GFX10), FEATURE_NONE, FEATURE_GFX10_3_INSTS},
    NAME("HW_REG_HW_ID1",                 23, FROM(GFX10)),
    NAME("HW_REG_HW_ID",                  23, ONLY(GFX10)),
    NAME("HW_REG_HW_ID2",                 24, FROM(GFX10)),
    NAME("HW_REG_POPS_PACKER",            25, ONLY(GFX10)),
    NAME("HW_REG_PERF_SNAPSHOT_DATA",     27, ONLY(GFX11)),
    {    "HW_REG_SHADER_CYCLES",          29, COLUMNS(GFX10, GFX11), FEATURE_GFX10_3_INSTS, FEATURE_NONE},

    NAME("HW_REG_XCC_ID",                 20, ONLY(CDNA3)),
    NAME("HW_REG_SQ_PERF_SNAPSHOT_DATA",  21, ONLY(CDNA3)),
    NAME("HW_REG_SQ_PERF_SNAPSHOT_DATA1", 22, ONLY(CDNA3)),
    NAME("HW_REG_SQ_PERF_SNAPSHOT_PC_LO", 23, ONLY(CDNA3)),
    NAME("HW_REG_SQ_PERF_SNAPSHOT_PC_HI", 24, ONLY(CDNA3)),

    NAME("HW_REG_STATE_PRIV",              4, ONLY(GFX12)),
    NAME("HW_REG_EXCP_FLAG_PRIV",         17, ONLY(GFX12)),
    NAME("HW_REG_EXCP_FLAG_USER",         18, ONLY(GFX12)),
    NAME("HW_REG_TRAP_CTRL",              19, ONLY(GFX12)),
    NAME("HW_REG_SCRATCH_BASE_LO",        20, ONLY(GFX12)),
    NAME("HW_REG_SCRATCH_BASE_HI",        21, ONLY(GFX12)),
    NAME("HW_REG_DVGPR_ALLOC_LO",         31, ONLY(GFX12)),
    NAME("HW_REG_DVGPR_ALLOC_HI",         32, ONLY(GFX12)),
    END_OF_NAMES,
};

static const Name messages[] = {
    NAME("MSG_INTERRUPT",           1, EVERY_COLUMN),
    NAME("MSG_GS",                  2, UNTIL(GFX10)),
    NAME("MSG_GS_DONE",             3, UNTIL(GFX10)),
    NAME("MSG_HS_TESSFACTOR",       2, FROM(GFX11)),
    NAME("MSG_DEALLOC_VGPRS",       3, FROM(GFX11)),
    NAME("MSG_SAVEWAVE",            4, COLUMNS(GFX8, GFX10)),
    NAME("MSG_STALL_WAVE_GEN",      5, GFX9_TO(GFX11)),
    NAME("MSG_HALT_WAVES",          6, GFX9_TO(GFX11)),
    NAME("MSG_ORDERED_PS_DONE",     7, GFX9_TO(GFX10)),
    NAME("MSG_EARLY_PRIM_DEALLOC",  8, GFX9_TO(GFX10)),
    NAME("MSG_GS_ALLOC_REQ",        9, FROM(GFX9)),
    NAME("MSG_GET_DOORBELL",       10, GFX9_TO(GFX10)),
    NAME("MSG_GET_DDID",           11, ONLY(GFX10)),
    NAME("MSG_SYSMSG",             15, EVERY_COLUMN),
    NAME("MSG_RTN_GET_DOORBELL",  128, FROM(GFX11)),
    NAME("MSG_RTN_GET_DDID",      129, FROM(GFX11)),
    NAME("MSG_RTN_GET_TMA",       130, FROM(GFX11)),
    NAME("MSG_RTN_GET_REALTIME",  131, FROM(GFX11)),
    NAME("MSG_RTN_SAVE_WAVE",     132, FROM(GFX11)),
    NAME("MSG_RTN_GET_TBA",       133, FROM(GFX11)),
    NAME("MSG_RTN_GET_TBA_TO_PC", 134, FROM(GFX11)),
    NAME("MSG_RTN_GET_SE_AID_ID", 135, ONLY(GFX12)),
    END_OF_NAMES,
};

static const Name geometry_operations[] = {
    ALWAYS("GS_OP_NOP", 0), ALWAYS("GS_OP_CUT", 1), ALWAYS("GS_OP_EMIT", 2), ALWAYS("GS_OP_EMIT_CUT", 3), END_OF_NAMES,
};

static const Name system_operations[] = {
    ALWAYS("SYSMSG_OP_ECC_ERR_INTERRUPT", 1), ALWAYS("SYSMSG_OP_REG_RD", 2),
    NAME("SYSMSG_OP_HOST_TRAP_ACK", 3, UNTIL(GFX8)), ALWAYS("SYSMSG_OP_TTRACE_PC", 4), END_OF_NAMES,
};

static const Name index_modes[] = {ALWAYS("SRC0", 0), ALWAYS("SRC1", 1), ALWAYS("SRC2", 2), ALWAYS("DST", 3), END_OF_NAMES};

static const Name versions[] = {
    ALWAYS("UC_VERSION_GFX7", 0), ALWAYS("UC_VERSION_GFX10", 4), ALWAYS("UC_VERSION_GFX11", 6),
    ALWAYS("UC_VERSION_GFX12", 9), END_OF_NAMES,
};

static const Name version_bits[] = {
    ALWAYS("UC_VERSION_W64_BIT", 13), ALWAYS("UC_VERSION_W32_BIT", 14), ALWAYS("UC_VERSION_MDP_BIT", 15), END_OF_NAMES,
};

/* A name is followed by an index where it has more than one target. */
typedef struct {
    char name[16];
    uint8_t first, count;
    uint16_t columns;
} ExportTargets;

static const ExportTargets export_targets[] = {
    {"mrt",             0,  8, EVERY_COLUMN},
    {"mrtz",            8,  1, EVERY_COLUMN},
    {"null",            9,  1, UNTIL(GFX10)},
    {"pos",            12,  4, UNTIL(CDNA3)},
    {"pos",            12,  5, FROM(GFX10)},
    {"prim",           20,  1, FROM(GFX10)},
    {"dual_src_blend", 21,  2, FROM(GFX11)},
    {"param",          32, 32, UNTIL(GFX10)},
};
/* clang-format on */

static const char channels[] = "xyzw";

static void print_name_or_number(Buffer *out, const char *name, uint32_t number) {
    if (name)
        buffer_append_text(out, name);
    else
        buffer_append_decimal(out, number);
}

static uint32_t scan_name_or_number(Scanner *scanner, const Name *names, uint32_t most) {
    uint32_t value = 0;
    return scan_if_name(scanner, names, &value) ? value : (uint32_t)scan_integer(scanner, 0, most);
}

static void print_hwreg(Buffer *out, const Target *target, uint32_t value) {
    uint32_t id = value & low_bits(HWREG_ID_BITS), offset = (value >> HWREG_OFFSET_SHIFT) % HWREG_BITS;
    uint32_t size = (value >> HWREG_SIZE_SHIFT) + 1;
    buffer_append_text(out, "hwreg(");
    print_name_or_number(out, name_of(target, hardware_registers, id), id);
    if (offset || size != HWREG_BITS)
        buffer_format(out, ", %u, %u", offset, size);
    buffer_append_char(out, ')');
}

static uint32_t pack_hwreg(uint32_t id, uint32_t offset, uint32_t size) {
    return id | offset << HWREG_OFFSET_SHIFT | (size - 1) << HWREG_SIZE_SHIFT;
}

static uint32_t scan_hwreg(Scanner *scanner) {
    uint32_t id = scan_name_or_number(scanner, hardware_registers, low_bits(HWREG_ID_BITS));
    uint32_t offset = 0, size = HWREG_BITS;
    if (scan_if(scanner, ',')) {
        offset = scan_integer(scanner, 0, HWREG_BITS - 1);
        scan_expect(scanner, ',');
        size = scan_integer(scanner, 1, HWREG_BITS);
    }
    scan_expect(scanner, ')');
    return pack_hwreg(id, offset, size);
}

/* {id: 1, offset: 0, size: 32} */
static uint32_t scan_hwreg_record(Scanner *scanner) {
    uint32_t id = 0, offset = 0, size = HWREG_BITS;
    for (bool has_more = scanner_peek(scanner) != '}'; has_more; has_more = scan_if(scanner, ',')) {
        String key = scan_word(scanner);
        scan_expect(scanner, ':');
        if (string_is(key, "id") && !id)
            id = scan_name_or_number(scanner, hardware_registers, low_bits(HWREG_ID_BITS));
        else if (string_is(key, "offset") && !offset)
            offset = scan_integer(scanner, 0, HWREG_BITS - 1);
        else if (string_is(key, "size") && size == HWREG_BITS)
            size = scan_integer(scanner, 1, HWREG_BITS);
        else
            scanner_fail(scanner, key.bytes, "expected id, offset or size, each at most once");
    }
    scan_expect(scanner, '}');
    return pack_hwreg(id, offset, size);
}

typedef struct {
    uint32_t id, operation, stream;
} Message;

static uint32_t most_message_id(const Target *target) {
    return target->generation >= GFX11 ? UINT8_MAX : MESSAGE_SYSTEM;
}

static uint32_t pack_message(Message message) {
    return message.id | message.operation << MESSAGE_OPERATION_SHIFT | message.stream << MESSAGE_STREAM_SHIFT;
}

/* NULL where the message takes none. */
static const Name *operations_of(const Target *target, uint32_t id) {
    if (id == MESSAGE_SYSTEM)
        return system_operations;
    if (target->generation >= GFX11)
        return NULL;
    return id == MESSAGE_GS ? geometry_operations + 1 : id == MESSAGE_GS_DONE ? geometry_operations : NULL;
}

static bool has_stream(const Target *target, Message message) {
    return message.id != MESSAGE_SYSTEM && operations_of(target, message.id) && message.operation;
}

static bool is_known_message(const Target *target, Message message) {
    const Name *operations = operations_of(target, message.id);
    return name_of(target, messages, message.id) && (!message.stream || has_stream(target, message)) &&
           (operations ? name_of(target, operations, message.operation) != NULL : !message.operation);
}

static void print_message(Buffer *out, const Target *target, uint32_t value) {
    Message message = {value & most_message_id(target), 0, 0};
    if (target->generation < GFX11) {
        message.operation = value >> MESSAGE_OPERATION_SHIFT & MESSAGE_MOST_OPERATION;
        message.stream = value >> MESSAGE_STREAM_SHIFT & MESSAGE_MOST_STREAM;
    }
    if (is_known_message(target, message)) {
        buffer_format(out, "sendmsg(%s", name_of(target, messages, message.id));
        if (operations_of(target, message.id))
            buffer_format(out, ", %s", name_of(target, operations_of(target, message.id), message.operation));
        if (has_stream(target, message))
            buffer_format(out, ", %u", message.stream);
        buffer_append_char(out, ')');
    } else if (pack_message(message) == value) {
        buffer_format(out, "sendmsg(%u, %u, %u)", message.id, message.operation, message.stream);
    } else {
        buffer_append_decimal(out, value);
    }
}

/* A message given by name must be one that the GPU knows. One given by number need only fit. */
static uint32_t scan_message(Scanner *scanner) {
    const Target *target = scanner->syntax->target;
    const char *start = scanner->next;
    Message message = {0};
    bool is_named = scan_if_name(scanner, messages, &message.id);
    if (!is_named)
        message.id = scan_integer(scanner, 0, most_message_id(target));
    bool has_operation = scan_if(scanner, ',');
    if (has_operation)
        message.operation = scan_name_or_number(
            scanner, message.id == MESSAGE_SYSTEM ? system_operations : geometry_operations, MESSAGE_MOST_OPERATION);
    bool names_stream = has_operation && scan_if(scanner, ',');
    if (names_stream)
        message.stream = scan_integer(scanner, 0, MESSAGE_MOST_STREAM);
    scan_expect(scanner, ')');
    if (is_named &&
        (!is_known_message(target, message) || has_operation != (operations_of(target, message.id) != NULL) ||
         (names_stream && !has_stream(target, message))))
        scanner_fail(scanner, start, "the operation or the stream is missing, or is not one that this message takes");
    return pack_message(message);
}

static void print_index_mode(Buffer *out, const Target *target, uint32_t value) {
    if (value > low_bits(INDEX_MODES)) {
        buffer_append_hex(out, value);
        return;
    }
    buffer_append_text(out, "gpr_idx(");
    FOR_EACH_INDEX (mode, INDEX_MODES) {
        if (value >> mode & 1)
            buffer_format(out, "%s%s", value & low_bits(mode) ? "," : "", name_of(target, index_modes, mode));
    }
    buffer_append_char(out, ')');
}

static uint32_t scan_index_mode(Scanner *scanner) {
    if (!scan_if_call(scanner, "gpr_idx"))
        return scan_integer(scanner, 0, low_bits(INDEX_MODES));
    uint32_t value = 0;
    while (!scanner->error && !scan_if(scanner, ')')) {
        if (value)
            scan_expect(scanner, ',');
        const char *start = scanner->next;
        uint32_t bit = 1U << scan_name(scanner, index_modes, "SRC0, SRC1, SRC2 or DST");
        if (value & bit)
            scanner_fail(scanner, start, "the mode is given twice");
        value |= bit;
    }
    return value;
}

static void print_version(Buffer *out, const Target *target, uint32_t value) {
    if (value & low_bits(FIRST_VERSION_BIT) & ~VERSION_MASK) {
        buffer_append_hex(out, value);
        return;
    }
    uint32_t bits_left = count_ones(value >> FIRST_VERSION_BIT);
    for (uint32_t count = 1; count < bits_left; count++)
        buffer_append_char(out, '(');
    print_name_or_number(out, name_of(target, versions, value & VERSION_MASK), value & VERSION_MASK);
    for (const Name *bit = version_bits; bit->columns; bit++) {
        if (value >> bit->value & 1)
            buffer_format(out, "|%s%s", bit->text, --bits_left ? ")" : "");
    }
}

static uint32_t scan_16_bits(Scanner *scanner) {
    return (uint16_t)scan_integer(scanner, INT16_MIN, UINT16_MAX);
}

/* Names and numbers joined by |, where parentheses make no difference, or else any expression. */
static uint32_t scan_version(Scanner *scanner) {
    Scanner ahead = *scanner;
    uint32_t value = 0, part = 0, depth = 0;
    do {
        while (scan_if(&ahead, '('))
            depth++;
        if (scan_if_name(&ahead, version_bits, &part)) {
            part = 1U << part;
        } else if (!scan_if_name(&ahead, versions, &part)) {
            Number number = scan_number(&ahead, true);
            part = number.is_float || number.is_symbolic || number.integer > UINT16_MAX ? UINT32_MAX
                                                                                        : (uint32_t)number.integer;
        }
        value |= part;
        while (depth && scan_if(&ahead, ')'))
            depth--;
    } while (scan_if(&ahead, '|'));
    if (ahead.error || depth || value > UINT16_MAX || !scanner_at_end(&ahead))
        return scan_16_bits(scanner);
    *scanner = ahead;
    return value;
}

static uint32_t scan_attribute(Scanner *scanner) {
    String word = scan_word(scanner);
    bool has_channel = word.size > 2 && word.bytes[word.size - 2] == '.';
    const char *channel = has_channel ? strchr(channels, word.bytes[word.size - 1]) : NULL;
    int32_t number = channel ? number_after((String){word.bytes, word.size - 2}, "attr") : -1;
    if (number >= 0 && number <= MOST_ATTRIBUTE)
        return (uint32_t)(number * 4 + (channel - channels));
    scanner_fail(scanner, word.bytes, "expected an attribute and a channel, from attr0.x to attr%d.w", MOST_ATTRIBUTE);
    return 0;
}

static const ExportTargets *find_export_target(Column column, int32_t number) {
    for (const ExportTargets *row = export_targets; row < export_targets + COUNT_OF(export_targets); row++) {
        if (row->columns >> column & 1 && number >= row->first && number < row->first + row->count)
            return row;
    }
    return NULL;
}

bool export_target_exists(Column column, int32_t number) {
    return find_export_target(column, number) != NULL;
}

static void print_export_target(Buffer *out, const Target *target, uint32_t value) {
    const ExportTargets *row = find_export_target(column_of(target), (int32_t)value);
    buffer_append_text(out, row ? row->name : "invalid_target_");
    if (!row || row->count > 1)
        buffer_append_decimal(out, row ? value - row->first : value);
}

static uint32_t scan_export_target(Scanner *scanner) {
    String word = scan_word(scanner);
    for (const ExportTargets *row = export_targets; row < export_targets + COUNT_OF(export_targets); row++) {
        int32_t index = row->count > 1 ? number_after(word, row->name) : string_is(word, row->name) - 1;
        bool is_padded = index >= 0 && word.size > strlen(row->name) + 1 && word.bytes[strlen(row->name)] == '0';
        if (index >= 0 && index < row->count && !is_padded && columns_include(row->columns, scanner->syntax->target))
            return row->first + (uint32_t)index;
    }
    scanner_fail(scanner, word.bytes, "expected an export target that this GPU has, such as mrt0 or pos0");
    return 0;
}

void print_immediate(Buffer *out, const Target *target, ImmediateKind kind, uint32_t value) {
    switch (kind) {
    case IMMEDIATE_NUMBER:
        if (value <= LARGEST_DECIMAL)
            buffer_append_decimal(out, value);
        else
            buffer_append_hex(out, value);
        break;
    case IMMEDIATE_HEX:
    case IMMEDIATE_UNSIGNED: buffer_append_hex(out, value); break;
    case IMMEDIATE_HWREG: print_hwreg(out, target, value); break;
    case IMMEDIATE_MESSAGE: print_message(out, target, value); break;
    case IMMEDIATE_COUNTERS:
    case IMMEDIATE_DEPENDENCY:
    case IMMEDIATE_DELAY: print_counters(out, target, kind, value); break;
    case IMMEDIATE_INDEX_MODE: print_index_mode(out, target, value); break;
    case IMMEDIATE_VERSION: print_version(out, target, value); break;
    case IMMEDIATE_ATTRIBUTE: buffer_format(out, "attr%u.%c", value / 4, channels[value % 4]); break;
    case IMMEDIATE_EXPORT_TARGET: print_export_target(out, target, value); break;
    default: buffer_append_decimal(out, value); break;
    }
}

uint32_t scan_immediate(Scanner *scanner, ImmediateKind kind) {
    uint32_t value = 0;
    switch (kind) {
    case IMMEDIATE_HWREG:
        if (scan_if_call(scanner, "hwreg"))
            return scan_hwreg(scanner);
        return scan_if(scanner, '{') ? scan_hwreg_record(scanner) : scan_integer(scanner, 0, UINT16_MAX);
    case IMMEDIATE_MESSAGE:
        return scan_if_call(scanner, "sendmsg") ? scan_message(scanner) : scan_integer(scanner, 0, UINT16_MAX);
    case IMMEDIATE_COUNTERS:
    case IMMEDIATE_DEPENDENCY:
    case IMMEDIATE_DELAY: return scan_if_counters(scanner, kind, &value) ? value : scan_16_bits(scanner);
    case IMMEDIATE_OPTIONAL:
    case IMMEDIATE_UNSIGNED: return scan_integer(scanner, 0, UINT16_MAX);
    case IMMEDIATE_INDEX_MODE: return scan_index_mode(scanner);
    case IMMEDIATE_VERSION: return scan_version(scanner);
    case IMMEDIATE_ATTRIBUTE: return scan_attribute(scanner);
    case IMMEDIATE_EXPORT_TARGET: return scan_export_target(scanner);
    default: return scan_16_bits(scanner);
    }
}
