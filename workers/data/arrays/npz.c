/* NumPy's npz files: ZIP archives of .npy members, which are streamed through libzip. */
#include <string.h>
#include <zip.h>

#include "workers/data/arrays/array.h"

enum { MAX_HEADER_BYTES = 1 << 16 };

struct member {
    zip_t *archive;
    zip_file_t *file;
    size_t next_row;
};

static bool read_bytes(struct member *member, void *bytes, size_t size, GError **error)
{
    zip_int64_t count = zip_fread(member->file, bytes, size);
    return count == (zip_int64_t)size ||
           error_input(error, "%s",
                       count < 0 ? zip_file_strerror(member->file) : "it is truncated");
}

/* The header is a Python dictionary. */
static bool parse_header(struct array *array, const char *header, GError **error)
{
    const char *type = array->type == ARRAY_BYTES        ? "'|u1'"
                       : G_BYTE_ORDER == G_LITTLE_ENDIAN ? "'<f8'"
                                                         : "'>f8'";
    const char *next = strchr(header, '(');
    if (!strstr(header, type) || !strstr(header, "'fortran_order': False") || !next)
        return error_input(error, "expected an array of %s in C order", type);
    for (next++; g_ascii_isdigit(*next); next += strspn(next, "L, ")) {
        if (array->rank == ARRAY_MAX_RANK)
            return error_input(error, "more than %d dimensions", ARRAY_MAX_RANK);
        array->shape[array->rank++] = g_ascii_strtoull(next, (char **)&next, 10);
    }
    return true;
}

static bool read_header(struct array *array, GError **error)
{
    char magic[8];
    uint32_t length = 0;
    if (!read_bytes(array->handle, magic, sizeof magic, error))
        return false;
    if (memcmp(magic, "\x93NUMPY", 6) != 0)
        return error_input(error, "not a NumPy array");
    if (!read_bytes(array->handle, &length, magic[6] == 1 ? 2 : 4, error))
        return false;
    length = GUINT32_FROM_LE(length);
    if (length > MAX_HEADER_BYTES)
        return error_input(error, "a header of more than %d bytes", MAX_HEADER_BYTES);
    g_autofree char *header = g_malloc0(length + 1);
    return read_bytes(array->handle, header, length, error) && parse_header(array, header, error);
}

static bool open_member(struct array *array, GError **error)
{
    struct member *member = array->handle = g_new0(struct member, 1);
    int code;
    if (!(member->archive = zip_open(array->path, ZIP_RDONLY, &code))) {
        zip_error_t fault;
        zip_error_init_with_code(&fault, code);
        error_input(error, "%s%s", zip_error_strerror(&fault),
                    code == ZIP_ER_NOZIP ? ", or truncated" : "");
        zip_error_fini(&fault);
        return false;
    }
    g_autofree char *name = g_strconcat(array->name, ".npy", NULL);
    if (!(member->file = zip_fopen(member->archive, name, 0)))
        return error_input(error, "%s", zip_strerror(member->archive));
    return read_header(array, error);
}

static bool read_rows(struct array *array, size_t first, size_t count, void *rows, GError **error)
{
    struct member *member = array->handle;
    g_assert(first == member->next_row);
    member->next_row += count;
    if (!read_bytes(member, rows, count * array_row_bytes(array), error))
        return false;
    /* libzip checks the CRC on meeting the end. */
    char beyond;
    return member->next_row < array->shape[0] || zip_fread(member->file, &beyond, 1) >= 0 ||
           error_input(error, "%s", zip_file_strerror(member->file));
}

static void close_member(struct array *array)
{
    struct member *member = array->handle;
    if (member->file)
        zip_fclose(member->file);
    if (member->archive)
        zip_discard(member->archive);
    g_free(member);
}

const struct array_format array_npz = {open_member, read_rows, close_member};
