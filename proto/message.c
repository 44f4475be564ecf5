#include "proto/message.h"

#include <string.h>

#include "proto/pack.h"

enum { FIELD_VERSION, FIELD_TYPE, FIELD_TASK, FIELD_NUMBER, FIELD_BODY, FIELD_BLOB, FIELD_COUNT };

void message_encode(const struct message *message, GByteArray *out)
{
    msgpack_packer packer = pack_into(out);
    size_t size = 0;
    const void *blob = message->blob ? g_bytes_get_data(message->blob, &size) : NULL;
    msgpack_pack_array(&packer, FIELD_COUNT);
    msgpack_pack_int(&packer, PROTOCOL_VERSION);
    msgpack_pack_int(&packer, (int)message->type);
    pack_text(&packer, message->task.text);
    msgpack_pack_uint64(&packer, message->number);
    pack_tree(&packer, message->body);
    msgpack_pack_bin_with_body(&packer, blob, size);
}

bool message_parse_id(const char *text, size_t size, struct hash *id)
{
    if (size != sizeof id->text - 1)
        return false;
    for (size_t i = 0; i < size; i++)
        if (!g_ascii_isxdigit(text[i]) || g_ascii_isupper(text[i]))
            return false;
    memcpy(id->text, text, size);
    id->text[size] = '\0';
    return true;
}

static bool is_count(const msgpack_object *value)
{
    return value->type == MSGPACK_OBJECT_POSITIVE_INTEGER && value->via.u64 <= INT64_MAX;
}

static bool read_fields(const msgpack_object *fields, GBytes *frame, struct message *message)
{
    const msgpack_object_str *task = &fields[FIELD_TASK].via.str;
    const msgpack_object_bin *blob = &fields[FIELD_BLOB].via.bin;
    if (!is_count(&fields[FIELD_TYPE]) || fields[FIELD_TYPE].via.u64 >= MESSAGE_TYPE_COUNT ||
        !is_count(&fields[FIELD_NUMBER]) || fields[FIELD_TASK].type != MSGPACK_OBJECT_STR ||
        (task->size && !message_parse_id(task->ptr, task->size, &message->task)) ||
        fields[FIELD_BLOB].type != MSGPACK_OBJECT_BIN)
        return false;
    message->type = (enum message_type)fields[FIELD_TYPE].via.u64;
    message->number = fields[FIELD_NUMBER].via.u64;
    if (fields[FIELD_BODY].type == MSGPACK_OBJECT_MAP)
        message->body = pack_to_tree(&fields[FIELD_BODY]);
    if (!message->body && fields[FIELD_BODY].type != MSGPACK_OBJECT_NIL)
        return false;
    if (blob->size) {
        const char *start = g_bytes_get_data(frame, NULL);
        message->blob = g_bytes_new_from_bytes(frame, (gsize)(blob->ptr - start), blob->size);
    }
    return true;
}

bool message_decode(GBytes *frame, struct message *message, GError **error)
{
    *message = (struct message){0};
    g_auto(msgpack_unpacked) value = {0};
    if (!pack_read(g_bytes_get_data(frame, NULL), g_bytes_get_size(frame), &value, error))
        return false;
    const msgpack_object_array *fields = &value.data.via.array;
    if (value.data.type != MSGPACK_OBJECT_ARRAY || !fields->size || !is_count(fields->ptr))
        return error_failed(error, "not a Groundwork message");
    if (fields->ptr[FIELD_VERSION].via.u64 != PROTOCOL_VERSION)
        return error_input(error,
                           "protocol version %" G_GUINT64_FORMAT " was sent to a program that "
                           "speaks version %d; use one release of Groundwork on every host",
                           fields->ptr[FIELD_VERSION].via.u64, PROTOCOL_VERSION);
    if (fields->size != FIELD_COUNT || !read_fields(fields->ptr, frame, message))
        return error_failed(error, "a message has malformed fields");
    return true;
}

void message_clear(struct message *message)
{
    g_clear_pointer(&message->body, json_decref);
    g_clear_pointer(&message->blob, g_bytes_unref);
}
