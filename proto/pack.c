#include "proto/pack.h"

#include <string.h>

static int append(void *out, const char *bytes, size_t size)
{
    g_byte_array_append(out, (const guint8 *)bytes, (guint)size);
    return 0;
}

msgpack_packer pack_into(GByteArray *out)
{
    return (msgpack_packer){out, append};
}

void pack_text(msgpack_packer *packer, const char *text)
{
    msgpack_pack_str_with_body(packer, text, strlen(text));
}

void pack_tree(msgpack_packer *packer, const json_t *tree)
{
    const char *key;
    size_t index;
    json_t *item;
    switch (tree ? json_typeof(tree) : JSON_NULL) {
    case JSON_OBJECT:
        msgpack_pack_map(packer, json_object_size(tree));
        json_object_foreach ((json_t *)tree, key, item) {
            pack_text(packer, key);
            pack_tree(packer, item);
        }
        break;
    case JSON_ARRAY:
        msgpack_pack_array(packer, json_array_size(tree));
        json_array_foreach (tree, index, item)
            pack_tree(packer, item);
        break;
    case JSON_STRING:
        pack_text(packer, json_string_value(tree));
        break;
    case JSON_INTEGER:
        msgpack_pack_int64(packer, json_integer_value(tree));
        break;
    case JSON_REAL:
        msgpack_pack_double(packer, json_real_value(tree));
        break;
    case JSON_TRUE:
        msgpack_pack_true(packer);
        break;
    case JSON_FALSE:
        msgpack_pack_false(packer);
        break;
    case JSON_NULL:
        msgpack_pack_nil(packer);
        break;
    }
}

/* What follows a type byte: `field` bytes that hold a count, then count * `bytes_each` + `fixed`
 * bytes, then count * `items_each` values. */
struct shape {
    uint8_t field, fixed, bytes_each, items_each;
};

static struct shape shape_of(uint8_t type, uint64_t *count)
{
    static const struct shape shapes[0x20] = {
        [0x04] = {1, 0, 1, 0}, {2, 0, 1, 0}, {4, 0, 1, 0},                              /* bin */
        [0x07] = {1, 1, 1, 0}, {2, 1, 1, 0}, {4, 1, 1, 0},                              /* ext */
        [0x0a] = {0, 4, 0, 0}, {0, 8, 0, 0},                                            /* float */
        [0x0c] = {0, 1, 0, 0}, {0, 2, 0, 0}, {0, 4, 0, 0}, {0, 8, 0, 0},                /* uint */
        [0x10] = {0, 1, 0, 0}, {0, 2, 0, 0}, {0, 4, 0, 0}, {0, 8, 0, 0},                /* int */
        [0x14] = {0, 2, 0, 0}, {0, 3, 0, 0}, {0, 5, 0, 0}, {0, 9, 0, 0}, {0, 17, 0, 0}, /* fixext */
        [0x19] = {1, 0, 1, 0}, {2, 0, 1, 0}, {4, 0, 1, 0},                              /* str */
        [0x1c] = {2, 0, 0, 1}, {4, 0, 0, 1}, {2, 0, 0, 2}, {4, 0, 0, 2}, /* array, map */
    };
    *count = 0;
    if (type < 0x80 || type >= 0xe0)
        return (struct shape){0};
    if (type >= 0xc0)
        return shapes[type - 0xc0];
    *count = type & (type >= 0xa0 ? 0x1f : 0x0f);
    if (type >= 0xa0)
        return (struct shape){.bytes_each = 1};
    return (struct shape){.items_each = type >= 0x90 ? 1 : 2};
}

/* msgpack-c reserves room for a container as soon as it has read the count, so five bytes could
 * claim gigabytes. This walk first proves that every announced item is really there. */
static bool is_one_bounded_value(const uint8_t *bytes, size_t size)
{
    uint64_t at = 0, announced = 1, count;
    for (uint64_t seen = 0; seen < announced; seen++) {
        if (at >= size)
            return false;
        struct shape shape = shape_of(bytes[at++], &count);
        if (shape.field > size - at)
            return false;
        for (int i = 0; i < shape.field; i++)
            count = count << 8 | bytes[at++];
        at += shape.fixed + count * shape.bytes_each;
        announced += count * shape.items_each;
        if (announced > PACK_MAX_ITEMS)
            return false;
    }
    return at == size;
}

bool pack_read(const void *bytes, size_t size, msgpack_unpacked *value, GError **error)
{
    size_t offset = 0;
    if (size > PACK_MAX_BYTES || !is_one_bounded_value(bytes, size) ||
        msgpack_unpack_next(value, bytes, size, &offset) != MSGPACK_UNPACK_SUCCESS)
        return error_failed(error, "not one MessagePack value of at most %d bytes and %d items",
                            PACK_MAX_BYTES, PACK_MAX_ITEMS);
    return true;
}

static bool is_text(const msgpack_object *value)
{
    return value->type == MSGPACK_OBJECT_STR && !memchr(value->via.str.ptr, 0, value->via.str.size);
}

static json_t *map_to_tree(const msgpack_object_map *map)
{
    g_autoptr(json_t) tree = json_object();
    for (uint32_t i = 0; i < map->size; i++) {
        const msgpack_object *key = &map->ptr[i].key;
        if (!is_text(key) || json_object_setn_new(tree, key->via.str.ptr, key->via.str.size,
                                                  pack_to_tree(&map->ptr[i].val)) != 0)
            return NULL;
    }
    return g_steal_pointer(&tree);
}

static json_t *array_to_tree(const msgpack_object_array *array)
{
    g_autoptr(json_t) tree = json_array();
    for (uint32_t i = 0; i < array->size; i++)
        if (json_array_append_new(tree, pack_to_tree(&array->ptr[i])) != 0)
            return NULL;
    return g_steal_pointer(&tree);
}

json_t *pack_to_tree(const msgpack_object *value)
{
    switch (value->type) {
    case MSGPACK_OBJECT_NIL:
        return json_null();
    case MSGPACK_OBJECT_BOOLEAN:
        return json_boolean(value->via.boolean);
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
        return value->via.u64 <= INT64_MAX ? json_integer(value->via.i64) : NULL;
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        return json_integer(value->via.i64);
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64:
        return json_real(value->via.f64);
    case MSGPACK_OBJECT_STR:
        return is_text(value) ? json_stringn(value->via.str.ptr, value->via.str.size) : NULL;
    case MSGPACK_OBJECT_ARRAY:
        return array_to_tree(&value->via.array);
    case MSGPACK_OBJECT_MAP:
        return map_to_tree(&value->via.map);
    default:
        return NULL;
    }
}
