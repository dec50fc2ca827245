/* reader/bitcode/stream.h: LLVM's container of blocks, abbreviations and records. Every read is checked against the
 * end of its block. */
#pragma once

#include "reader/unit.h"

typedef struct Abbreviation Abbreviation;
typedef ARRAY(Abbreviation) Abbreviations;

enum { BLOCK_INFO = 0, KNOWN_BLOCK_IDS = 32 };

/* What the streams of one file share. */
typedef struct {
    Reader *reader;
    String bytes;
    Abbreviations predefined[KNOWN_BLOCK_IDS];
    ARRAY(uint64_t) fields;
} Container;

/* A place in one block. Positions count bits. */
typedef struct {
    Container *container;
    uint64_t position, end;
    uint32_t block_id, code_width;
    Abbreviations abbreviations;
} Stream;

/* Its fields last until the next record is read, unless it is kept. */
typedef struct {
    uint32_t code, count;
    const uint64_t *fields;
    String blob;
} Record;

typedef enum { ENTRY_END, ENTRY_RECORD, ENTRY_BLOCK } EntryKind;

_Noreturn void fail_malformed(Reader *reader, const char *what);

/* The outermost level, after the magic number. */
Stream stream_start(Container *container);
/* Gives a record, or a stream for an inner block, which this one passes over. */
EntryKind stream_next(Stream *stream, Record *record, Stream *inner);
/* The same, but with no inner blocks. False at the end. */
bool stream_next_record(Stream *stream, Record *record);
void stream_read_block_info(Stream *stream);
uint64_t stream_read_variable(Stream *stream, uint32_t width);

Record record_keep(Arena *arena, Record record);
/* The fields from `first` to just before `end`, as bytes. */
String record_text(Arena *arena, Record record, uint32_t first, uint32_t end);

static inline uint64_t record_field(Reader *reader, const Record *record, uint64_t index) {
    if (UNLIKELY(index >= record->count))
        fail_malformed(reader, "a record is too short");
    return record->fields[index];
}

/* For a field that older versions lack. */
static inline uint64_t record_field_or_zero(const Record *record, uint32_t index) {
    return index < record->count ? record->fields[index] : 0;
}

/* A signed field has its sign in the lowest bit. Minus zero is the most negative number. */
static inline uint64_t signed_field(uint64_t field) {
    return !(field & 1) ? field >> 1 : field == 1 ? UINT64_C(1) << 63 : -(field >> 1);
}

/* One more than the logarithm, or 0 where no alignment is given. */
static inline uint64_t alignment_field(uint64_t field) {
    return field ? UINT64_C(1) << MIN(field - 1, MOST_ALIGNMENT_LOG2) : 0;
}
