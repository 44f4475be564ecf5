#include "tests/fuzz/targets/files.h"

#include <string.h>

#include "base/file.h"
#include "base/hash.h"

enum { CHECKSUM_DIGITS = 8 };

char *fuzz_write(const char *folder, const char *name, const void *bytes, size_t size)
{
    char *path = g_build_filename(folder, name, NULL);
    g_assert_true(file_write_quickly(path, bytes, size, NULL));
    return path;
}

void fuzz_write_journal(const char *folder, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    g_autoptr(GString) out = g_string_new(NULL);
    for (char **line = lines; *line; line++) {
        if (**line == '\t')
            g_string_append_len(out, hash_bytes(*line, strlen(*line)).text, CHECKSUM_DIGITS);
        g_string_append_printf(out, "%s%s", *line, line[1] ? "\n" : "");
    }
    g_free(fuzz_write(folder, "journal", out->str, out->len));
}

bool fuzz_write_parts(const struct fuzz_input *input, const char *const *names, GError **error)
{
    guint count = g_strv_length((char **)names);
    g_auto(GStrv) parts = g_strsplit(input->bytes, "\f", (int)count);
    if (g_strv_length(parts) < count)
        return error_input(error, "expected %u files", count);
    for (guint i = 0; i < count; i++) {
        if (g_str_equal(names[i], "journal"))
            fuzz_write_journal(input->folder, parts[i]);
        else
            g_free(fuzz_write(input->folder, names[i], parts[i], strlen(parts[i])));
    }
    return true;
}

static void amend_notes(json_t *notes, json_t *changes)
{
    const char *key;
    json_t *change;
    json_object_foreach (changes, key, change) {
        const char *before = json_string_value(json_object_get(notes, key));
        g_autoptr(json_t) note = before ? json_loads(before, 0, NULL) : NULL;
        bool merged = json_object_update(note, change) == 0;
        g_autofree char *text = json_dumps(merged ? note : change, JSON_ENCODE_ANY);
        json_object_set_new(notes, key, json_string(text));
    }
}

char *fuzz_write_amended(const struct fuzz_input *input, GBytes *sound, const char *name,
                         GError **error)
{
    g_autoptr(json_t) changes = json_loadb(input->bytes, input->size, 0, NULL);
    if (!changes) {
        error_input(error, "expected JSON");
        return NULL;
    }
    size_t size;
    const char *bytes = g_bytes_get_data(sound, &size);
    uint64_t length;
    memcpy(&length, bytes, sizeof length);
    size_t data = sizeof length + GUINT64_FROM_LE(length);
    g_autoptr(json_t) header = json_loadb(bytes + sizeof length, data - sizeof length, 0, NULL);
    amend_notes(json_object_get(header, "__metadata__"), changes);

    g_autofree char *text = json_dumps(header, JSON_COMPACT);
    length = GUINT64_TO_LE(strlen(text));
    g_autoptr(GString) file = g_string_new_len((const char *)&length, sizeof length);
    g_string_append_len(g_string_append(file, text), bytes + data, (gssize)(size - data));
    return fuzz_write(input->folder, name, file->str, file->len);
}

GBytes *fuzz_read(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    size_t size;
    char *bytes = file_read(path, G_MAXINT, &size, NULL);
    g_assert_nonnull(bytes);
    return g_bytes_new_take(bytes, size);
}
