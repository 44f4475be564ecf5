#include "proto/tree.h"

#include <string.h>

#include "base/file.h"

enum { MAX_FILE_BYTES = 256 << 20 };

json_t *tree_string(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

json_t *tree_read(const char *folder, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    size_t size;
    g_autofree char *text = file_read(path, MAX_FILE_BYTES, &size, error);
    if (!text)
        return NULL;
    json_error_t cause;
    json_t *tree = json_loadb(text, size, 0, &cause);
    if (!tree)
        error_input(error, "%s:%d:%d: %s", path, cause.line, cause.column, cause.text);
    return tree;
}

bool tree_write(const char *folder, const char *name, const json_t *tree, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *text = json_dumps(tree, JSON_INDENT(2));
    g_autofree char *line = g_strconcat(text, "\n", NULL);
    return file_write(path, line, strlen(line), error);
}
