/* object/metadata_msgpack.c: a Document to and from MessagePack. */
#include "object/metadata.h"

#include <msgpack.h>

static int append_packed(void *buffer, const char *bytes, size_t size) {
    buffer_append(buffer, bytes, size);
    return 0;
}

static void pack(msgpack_packer *packer, const Document *document) {
    switch (document->kind) {
    case DOCUMENT_NULL: msgpack_pack_nil(packer); break;
    case DOCUMENT_BOOLEAN: (document->number ? msgpack_pack_true : msgpack_pack_false)(packer); break;
    case DOCUMENT_INTEGER:
        if (document->is_negative)
            msgpack_pack_int64(packer, (int64_t)document->number);
        else
            msgpack_pack_uint64(packer, document->number);
        break;
    case DOCUMENT_FLOAT: msgpack_pack_double(packer, double_from_bits(document->number)); break;
    case DOCUMENT_STRING: msgpack_pack_str_with_body(packer, document->text.bytes, document->text.size); break;
    case DOCUMENT_ARRAY: msgpack_pack_array(packer, document->items.count); break;
    case DOCUMENT_MAP: msgpack_pack_map(packer, document->items.count); break;
    case DOCUMENT_PACKED: buffer_append_string(packer->data, document->text); break;
    }
    FOR_EACH_INDEX (index, document->items.count) {
        if (document->kind == DOCUMENT_MAP)
            pack(packer, document->items.items[index]->key);
        pack(packer, document->items.items[index]);
    }
}

String document_pack(Arena *arena, Document *document) {
    Buffer packed = {.arena = arena};
    msgpack_packer packer;
    msgpack_packer_init(&packer, &packed, append_packed);
    document_sort(document);
    pack(&packer, document);
    return buffer_string(&packed);
}

/* The recursion is bounded: msgpack-c refuses more than 32 levels. */
static Document *convert(Arena *arena, const msgpack_object *value) {
    Document *document = document_create(arena, DOCUMENT_NULL);
    switch (value->type) {
    case MSGPACK_OBJECT_BOOLEAN: *document = (Document){DOCUMENT_BOOLEAN, .number = value->via.boolean}; break;
    case MSGPACK_OBJECT_POSITIVE_INTEGER: *document = (Document){DOCUMENT_INTEGER, .number = value->via.u64}; break;
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        *document = (Document){DOCUMENT_INTEGER, .is_negative = true, .number = value->via.u64};
        break;
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64:
        *document = (Document){DOCUMENT_FLOAT, .number = double_to_bits(value->via.f64)};
        break;
    case MSGPACK_OBJECT_STR:
        *document =
            (Document){DOCUMENT_STRING, .text = string_copy(arena, (String){value->via.str.ptr, value->via.str.size})};
        break;
    case MSGPACK_OBJECT_ARRAY:
        document->kind = DOCUMENT_ARRAY;
        FOR_EACH_INDEX (index, value->via.array.size)
            document_add(arena, document, NULL, convert(arena, &value->via.array.ptr[index]));
        break;
    case MSGPACK_OBJECT_MAP:
        document->kind = DOCUMENT_MAP;
        FOR_EACH_INDEX (index, value->via.map.size) {
            Document *item = document_add(arena, document, NULL, convert(arena, &value->via.map.ptr[index].val));
            item->key = convert(arena, &value->via.map.ptr[index].key);
        }
        break;
    default: break;
    }
    return document;
}

typedef struct {
    Arena *arena;
    msgpack_unpacked unpacked;
    Document *document;
} Conversion;

static void convert_all(void *data) {
    Conversion *conversion = data;
    conversion->document = convert(conversion->arena, &conversion->unpacked.data);
}

Document *document_unpack(Context *context, SourceLocation at, String bytes) {
    Conversion conversion = {.arena = context->arena};
    msgpack_unpacked_init(&conversion.unpacked);
    Status status = {0};
    msgpack_unpack_return outcome = msgpack_unpack_next(&conversion.unpacked, bytes.bytes, bytes.size, NULL);
    if (outcome == MSGPACK_UNPACK_SUCCESS)
        status = context_guard(context, convert_all, &conversion);
    msgpack_unpacked_destroy(&conversion.unpacked);
    if (status.error)
        context_unwind(context, status.error);
    if (outcome == MSGPACK_UNPACK_NOMEM_ERROR)
        context_fail(context, at,
                     "the metadata note is nested too deeply, or has so many items that lanec is out of memory");
    if (!conversion.document)
        context_fail(context, at, "the metadata note is not valid MessagePack");
    return conversion.document;
}
