#include "proto/batch.h"

#include <string.h>

#include "proto/pack.h"

_Static_assert(G_BYTE_ORDER == G_LITTLE_ENDIAN, "blobs are little-endian and copied as they are");

enum { BLOB_KEYS, BLOB_FIRST, BLOB_OBJECT_ROWS, BLOB_IMAGE_ROWS, BLOB_COUNT };

struct batch_reader {
    GByteArray *pending;
    struct facts *facts;
    GArray *keys; /* of uint64_t */
    batch_sink *sink;
    void *context;
};

void batch_encode(const struct facts *facts, const uint64_t *keys, GByteArray *out)
{
    size_t scenes = facts->scene_count;
    uint32_t start = out->len, length = 0;
    g_byte_array_append(out, (const guint8 *)&length, sizeof length);
    msgpack_packer packer = pack_into(out);
    msgpack_pack_array(&packer, BLOB_COUNT);
    msgpack_pack_bin_with_body(&packer, keys, scenes * sizeof *keys);
    msgpack_pack_bin_with_body(&packer, facts->first, (scenes + 1) * sizeof *facts->first);
    msgpack_pack_bin_with_body(&packer, facts->objects,
                               facts->object_count * facts->schema->object_width * sizeof(float));
    msgpack_pack_bin_with_body(&packer, facts->images,
                               scenes * facts->schema->image_width * sizeof(float));
    length = out->len - start - (uint32_t)sizeof length;
    memcpy(out->data + start, &length, sizeof length);
}

struct batch_reader *batch_reader_create(const struct schema *schema, batch_sink *sink,
                                         void *context)
{
    struct batch_reader *reader = g_new(struct batch_reader, 1);
    *reader = (struct batch_reader){g_byte_array_new(), facts_create(schema),
                                    g_array_new(FALSE, FALSE, sizeof(uint64_t)), sink, context};
    return reader;
}

void batch_reader_destroy(struct batch_reader *reader)
{
    if (!reader)
        return;
    g_byte_array_unref(reader->pending);
    facts_destroy(reader->facts);
    g_array_unref(reader->keys);
    g_free(reader);
}

static uint32_t word_at(const void *bytes, size_t index)
{
    uint32_t word;
    memcpy(&word, (const char *)bytes + index * sizeof word, sizeof word);
    return word;
}

static bool read_blobs(struct batch_reader *reader, const msgpack_object_bin *blobs)
{
    struct facts *facts = reader->facts;
    const char *first = blobs[BLOB_FIRST].ptr;
    size_t scenes = blobs[BLOB_KEYS].size / sizeof(uint64_t);
    size_t object_bytes = facts->schema->object_width * sizeof(float);
    if (blobs[BLOB_KEYS].size != scenes * sizeof(uint64_t) ||
        blobs[BLOB_FIRST].size != (scenes + 1) * sizeof(uint32_t) || word_at(first, 0) != 0 ||
        blobs[BLOB_OBJECT_ROWS].size != word_at(first, scenes) * object_bytes ||
        blobs[BLOB_IMAGE_ROWS].size != scenes * facts->schema->image_width * sizeof(float))
        return false;
    facts_clear(facts);
    for (size_t scene = 0; scene < scenes; scene++) {
        uint32_t end = word_at(first, scene + 1), objects = end - word_at(first, scene);
        if (objects > FACTS_MAX_OBJECTS || end > word_at(first, scenes))
            return false;
        facts_add_scene(facts, (int)objects);
    }
    if (blobs[BLOB_OBJECT_ROWS].size)
        memcpy(facts->objects, blobs[BLOB_OBJECT_ROWS].ptr, blobs[BLOB_OBJECT_ROWS].size);
    if (blobs[BLOB_IMAGE_ROWS].size)
        memcpy(facts->images, blobs[BLOB_IMAGE_ROWS].ptr, blobs[BLOB_IMAGE_ROWS].size);
    g_array_set_size(reader->keys, 0);
    g_array_append_vals(reader->keys, blobs[BLOB_KEYS].ptr, (guint)scenes);
    return true;
}

static bool read_batch(struct batch_reader *reader, const uint8_t *bytes, size_t size)
{
    g_auto(msgpack_unpacked) value = {0};
    if (!pack_read(bytes, size, &value, NULL) || value.data.type != MSGPACK_OBJECT_ARRAY ||
        value.data.via.array.size != BLOB_COUNT)
        return false;
    msgpack_object_bin blobs[BLOB_COUNT];
    for (int i = 0; i < BLOB_COUNT; i++) {
        if (value.data.via.array.ptr[i].type != MSGPACK_OBJECT_BIN)
            return false;
        blobs[i] = value.data.via.array.ptr[i].via.bin;
    }
    if (!read_blobs(reader, blobs))
        return false;
    reader->sink(reader->context, reader->facts, (const uint64_t *)(void *)reader->keys->data);
    return true;
}

bool batch_reader_feed(struct batch_reader *reader, const void *bytes, size_t size, GError **error)
{
    GByteArray *pending = g_byte_array_append(reader->pending, bytes, (guint)size);
    size_t at = 0;
    while (pending->len - at >= sizeof(uint32_t)) {
        size_t length = word_at(pending->data + at, 0), start = at + sizeof(uint32_t);
        if (length <= PACK_MAX_BYTES && length > pending->len - start)
            break;
        if (length > PACK_MAX_BYTES || !read_batch(reader, pending->data + start, length))
            return error_failed(error, "a batch of facts is damaged or has another schema");
        at = start + length;
    }
    g_byte_array_remove_range(pending, 0, (guint)at);
    return true;
}

bool batch_reader_finish(const struct batch_reader *reader, GError **error)
{
    return reader->pending->len == 0 || error_failed(error, "the facts end inside a batch");
}
