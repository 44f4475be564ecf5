#include "workers/nn/tensor_file.h"

#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "workers/nn/half.h"

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

enum { MAX_HEADER = 16 << 20 };

struct tensor_file {
    json_t *header;
    GByteArray *bytes;    /* the data of a file being made */
    GMappedFile *mapping; /* or all of one that was read */
    size_t start;         /* of the data within the mapping */
};

struct tensor_file *tensor_file_create(void)
{
    struct tensor_file *file = g_new0(struct tensor_file, 1);
    file->header = json_pack("{s{}}", "__metadata__");
    file->bytes = g_byte_array_new();
    return file;
}

static bool map(struct tensor_file *file, const char *path, GError **error)
{
    struct stat status;
    g_autoptr(GError) cause = NULL;
    if (stat(path, &status) != 0)
        return error_errno(error, ERROR_INPUT, path);
    if (!S_ISREG(status.st_mode))
        return error_input(error, "%s: not a regular file", path);
    file->mapping = g_mapped_file_new(path, FALSE, &cause);
    return file->mapping || error_input(error, "%s", cause->message);
}

static bool read_header(struct tensor_file *file, const char *path, GError **error)
{
    const char *contents = g_mapped_file_get_contents(file->mapping);
    size_t size = g_mapped_file_get_length(file->mapping);
    uint64_t length = UINT64_MAX;
    if (size >= sizeof length)
        memcpy(&length, contents, sizeof length);
    if (length > MAX_HEADER || length > size - sizeof length)
        return error_input(error, "%s: not a safetensors file, or cut short in its header", path);
    json_error_t fault;
    if (!(file->header = json_loadb(contents + sizeof length, length, 0, &fault)))
        return error_input(error, "%s: byte %d of the header: %s", path, fault.position,
                           fault.text);
    file->start = sizeof length + length;
    return true;
}

struct tensor_file *tensor_file_read(const char *path, GError **error)
{
    g_autoptr(TensorFile) file = g_new0(struct tensor_file, 1);
    return map(file, path, error) && read_header(file, path, error) ? g_steal_pointer(&file) : NULL;
}

void tensor_file_destroy(struct tensor_file *file)
{
    if (!file)
        return;
    json_decref(file->header);
    g_clear_pointer(&file->bytes, g_byte_array_unref);
    g_clear_pointer(&file->mapping, g_mapped_file_unref);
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

struct hash tensor_file_hash(const struct tensor_file *file)
{
    return hash_bytes(g_mapped_file_get_contents(file->mapping),
                      g_mapped_file_get_length(file->mapping));
}

int tensor_file_extent(const struct tensor_file *file, const char *name, int axis)
{
    const json_t *shape = json_object_get(json_object_get(file->header, name), "shape");
    json_int_t extent = json_integer_value(json_array_get(shape, axis));
    return extent > 0 && extent <= INT_MAX ? (int)extent : 0;
}

static void widen(const char *data, bool ieee, float *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint16_t narrow;
        memcpy(&narrow, data + i * sizeof narrow, sizeof narrow);
        uint32_t bits = (uint32_t)narrow << 16;
        memcpy(values + i, &bits, sizeof bits);
        if (ieee)
            values[i] = (narrow & 0x7c00) == 0x7c00 ? NAN : nn_from_half(narrow);
    }
}

bool tensor_file_get(const struct tensor_file *file, const char *name, float *values, size_t count,
                     GError **error)
{
    const char *type;
    json_int_t begin, end;
    if (json_unpack(file->header, "{s{ss s[II]}}", name, "dtype", &type, "data_offsets", &begin,
                    &end) != 0)
        return error_input(error, "tensor '%s' is missing", name);
    if (begin < 0 || end < begin ||
        (size_t)end > g_mapped_file_get_length(file->mapping) - file->start)
        return error_input(error, "tensor '%s' lies outside the file, which may be cut short",
                           name);
    bool single = strcmp(type, "F32") == 0, half = strcmp(type, "F16") == 0;
    if (!single && !half && strcmp(type, "BF16") != 0)
        return error_input(error, "tensor '%s' is of type %s, not F32, F16 or BF16", name, type);
    if ((size_t)(end - begin) != count * (single ? sizeof(float) : sizeof(nn_half)))
        return error_input(error, "tensor '%s' should hold %zu values", name, count);
    const char *data = g_mapped_file_get_contents(file->mapping) + file->start + begin;
    if (values && single)
        memcpy(values, data, count * sizeof *values);
    else if (values)
        widen(data, half, values, count);
    return true;
}

json_t *tensor_file_note(const struct tensor_file *file, const char *key)
{
    const char *text =
        json_string_value(json_object_get(json_object_get(file->header, "__metadata__"), key));
    return text ? json_loads(text, JSON_DECODE_ANY, NULL) : NULL;
}
