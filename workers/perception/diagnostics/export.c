#include "workers/perception/diagnostics/export.h"

#include <glib/gstdio.h>
#include <string.h>

#include "base/tree.h"

#define INDEX_FILE "index.json"

static bool lists(const json_t *entry, const char *file)
{
    const char *role;
    json_t *value;
    json_object_foreach ((json_t *)entry, role, value)
        if (strcmp(role, "name") != 0 && g_strcmp0(json_string_value(value), file) == 0)
            return true;
    return false;
}

static bool owns(const json_t *index, const char *file)
{
    const json_t *concepts = json_object_get(index, "concepts");
    bool listed = lists(json_object_get(index, "objects"), file) ||
                  (json_object_get(index, "format") && concepts && strcmp(file, INDEX_FILE) == 0);
    for (size_t i = 0; !listed && i < json_array_size(concepts); i++)
        listed = lists(json_array_get(concepts, i), file);
    return listed;
}

bool export_prepare(const char *folder, GError **error)
{
    g_autoptr(GDir) entries = NULL;
    if (g_mkdir_with_parents(folder, 0777) != 0 || g_access(folder, W_OK) != 0 ||
        !(entries = g_dir_open(folder, 0, NULL)))
        return error_errno(error, ERROR_INPUT, folder);
    g_autoptr(json_t) earlier = tree_read(folder, INDEX_FILE, NULL);
    for (const char *name; (name = g_dir_read_name(entries));)
        if ((g_str_has_suffix(name, ".npy") || strcmp(name, INDEX_FILE) == 0) &&
            !owns(earlier, name))
            return error_input(error,
                               "%s: holds %s, which is not from perceive; name another folder",
                               folder, name);
    return true;
}

bool export_finish(const char *folder, struct arrays *arrays, GError **error)
{
    g_autoptr(json_t) earlier = tree_read(folder, INDEX_FILE, NULL),
                      index = arrays_finish(arrays, error);
    if (!index || !tree_write(folder, INDEX_FILE, index, error))
        return false;
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *stale = g_build_filename(folder, name, NULL);
        if (owns(earlier, name) && !owns(index, name))
            g_remove(stale);
    }
    return true;
}
