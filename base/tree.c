#include "base/tree.h"

#include "base/file.h"

enum { MAX_FILE_BYTES = 256 << 20 };

json_t *tree_string(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

void tree_release(void *tree)
{
    json_decref(tree);
}

static int append_bytes(const char *bytes, size_t size, void *out)
{
    g_string_append_len(out, bytes, (gssize)size);
    return 0;
}

void tree_append_line(GString *out, const json_t *tree, size_t flags)
{
    json_dump_callback(tree, append_bytes, out, flags);
    g_string_append_c(out, '\n');
}

void tree_print_line(FILE *out, const json_t *tree, size_t flags)
{
    json_dumpf(tree, out, flags);
    fputc('\n', out);
}

json_t *tree_load(const char *path, size_t limit, size_t flags, GError **error)
{
    size_t size;
    g_autofree char *text = file_read(path, limit, &size, error);
    if (!text)
        return NULL;
    size_t mark = file_mark_size(text);
    json_error_t cause;
    json_t *tree = json_loadb(text + mark, size - mark, flags, &cause);
    if (!tree)
        error_input(error, "%s:%d:%d: not UTF-8 JSON: %s", path, cause.line, cause.column,
                    cause.text);
    return tree;
}

json_t *tree_read(const char *folder, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return tree_load(path, MAX_FILE_BYTES, 0, error);
}

bool tree_save(const char *path, const json_t *tree, size_t flags, GError **error)
{
    if (!tree) /* json_pack refuses text that is not UTF-8 */
        return error_input(error, "%s: a path to be written there is not UTF-8", path);
    g_autoptr(GString) text = g_string_new(NULL);
    tree_append_line(text, tree, flags);
    return file_write(path, text->str, text->len, error);
}

bool tree_write(const char *folder, const char *name, const json_t *tree, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return tree_save(path, tree, JSON_INDENT(2), error);
}
