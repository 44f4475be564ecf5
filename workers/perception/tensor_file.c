#include "workers/perception/tensor_file.h"

#include <stdint.h>
#include <string.h>

#include "base/file.h"

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

#define MAX_FILE ((size_t)2 << 30)
enum { MAX_HEADER = 16 << 20 };

struct tensor_file {
    json_t *header;
    GByteArray *bytes;
    size_t start; /* of the data within `bytes` */
};

struct tensor_file *tensor_file_create(void)
{
    struct tensor_file *file = g_new0(struct tensor_file, 1);
    file->header = json_pack("{s{}}", "__metadata__");
    file->bytes = g_byte_array_new();
    return file;
}

struct tensor_file *tensor_file_read(const char *path, GError **error)
{
    size_t size;
    char *contents = file_read(path, MAX_FILE, &size, error);
    if (!contents)
        return NULL;
    g_autoptr(TensorFile) file = g_new0(struct tensor_file, 1);
    file->bytes = g_byte_array_new_take((guint8 *)contents, size);
    uint64_t length = UINT64_MAX;
    if (size >= sizeof length)
        memcpy(&length, contents, sizeof length);
    if (length > MAX_HEADER || length > size - sizeof length) {
        error_input(error, "%s: not a safetensors file, or cut short in its header", path);
        return NULL;
    }
    json_error_t fault;
    if (!(file->header = json_loadb(contents + sizeof length, length, 0, &fault))) {
        error_input(error, "%s: byte %d of the header: %s", path, fault.position, fault.text);
        return NULL;
    }
    file->start = sizeof length + length;
    return g_steal_pointer(&file);
}

void tensor_file_destroy(struct tensor_file *file)
{
    if (!file)
        return;
    json_decref(file->header);
    g_byte_array_unref(file->bytes);
    g_free(file);
}

void tensor_file_add(struct tensor_file *file, const char *name, const int *shape,
                     const float *values)
{
    json_t *extents = json_array();
    size_t size = sizeof *values, begin = file->bytes->len;
    for (; *shape; shape++) {
        json_array_append_new(extents, json_integer(*shape));
        size *= *shape;
    }
    g_byte_array_append(file->bytes, (const guint8 *)values, (guint)size);
    json_object_set_new(file->header, name,
                        json_pack("{ss so s[II]}", "dtype", "F32", "shape", extents, "data_offsets",
                                  (json_int_t)begin, (json_int_t)file->bytes->len));
}

void tensor_file_add_note(struct tensor_file *file, const char *key, json_t *tree)
{
    g_autofree char *text = json_dumps(tree, JSON_COMPACT | JSON_ENCODE_ANY);
    json_object_set_new(json_object_get(file->header, "__metadata__"), key, json_string(text));
    json_decref(tree);
}

bool tensor_file_write(const struct tensor_file *file, const char *path, GError **error)
{
    g_autofree char *header = json_dumps(file->header, JSON_COMPACT);
    uint64_t length = (strlen(header) + 7) / 8 * 8; /* padded with spaces, to align the data */
    g_autoptr(GString) out = g_string_new_len((const char *)&length, sizeof length);
    g_string_append_printf(out, "%s%*s", header, (int)(length - strlen(header)), "");
    g_string_append_len(out, (const char *)file->bytes->data, file->bytes->len);
    return file_write(path, out->str, out->len, error);
}

bool tensor_file_get(const struct tensor_file *file, const char *name, float *values, size_t count,
                     GError **error)
{
    const char *type;
    json_int_t begin, end;
    if (json_unpack(file->header, "{s{ss s[II]}}", name, "dtype", &type, "data_offsets", &begin,
                    &end) != 0)
        return error_input(error, "tensor '%s' is missing", name);
    if (begin < 0 || end < begin || (size_t)end > file->bytes->len - file->start)
        return error_input(error, "tensor '%s' lies outside the file, which may be cut short",
                           name);
    if (strcmp(type, "F32") != 0 || (size_t)(end - begin) != count * sizeof *values)
        return error_input(error, "tensor '%s' should hold %zu float32 values", name, count);
    memcpy(values, file->bytes->data + file->start + begin, count * sizeof *values);
    return true;
}

json_t *tensor_file_note(const struct tensor_file *file, const char *key)
{
    const char *text =
        json_string_value(json_object_get(json_object_get(file->header, "__metadata__"), key));
    return text ? json_loads(text, JSON_DECODE_ANY, NULL) : NULL;
}
