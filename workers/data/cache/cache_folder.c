#include "workers/data/cache/cache_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define HASH "[0-9a-f]{32}"

/* The groups are the stem, the size of images, and the device of features. A crash while a block
 * is written leaves six more letters on its name. */
#define NAME_PATTERN                                                                               \
    "^(?|(" HASH "-(?:(\\d+x\\d+)|features-" HASH "-([a-z]+)))\\.(?:data|sum)"                     \
    "|(" HASH ")-\\d+\\.block(?:\\.[A-Z0-9]{6})?)\\z"

enum { BLOCK_BYTES = 512 }; /* the unit of st_blocks */

static void destroy_item(void *pointer)
{
    struct cache_item *item = pointer;
    g_free(item->stem);
    g_free(item->holds);
    g_ptr_array_unref(item->paths);
    g_free(item);
}

static struct cache_item *create_item(const char *stem, const GMatchInfo *match)
{
    g_autofree char *size = g_match_info_fetch(match, 2), *device = g_match_info_fetch(match, 3);
    struct cache_item *item = g_new0(struct cache_item, 1);
    item->stem = g_strdup(stem);
    item->paths = g_ptr_array_new_with_free_func(g_free);
    item->holds = size && *size       ? g_strconcat("images at ", size, NULL)
                  : device && *device ? g_strconcat("a backbone's features, from ", device, NULL)
                                      : g_strdup("unpacked images");
    return item;
}

static bool is_held(const char *path)
{
    int descriptor = open(path, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool held = flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    close(descriptor);
    return held;
}

static void add_file(GPtrArray *items, GHashTable *by_stem, const char *path,
                     const GMatchInfo *match)
{
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    g_autofree char *stem = g_match_info_fetch(match, 1);
    struct cache_item *item = g_hash_table_lookup(by_stem, stem);
    if (!item) {
        g_ptr_array_add(items, item = create_item(stem, match));
        g_hash_table_insert(by_stem, item->stem, item);
    }
    g_ptr_array_add(item->paths, g_strdup(path));
    item->bytes += (guint64)status.st_blocks * BLOCK_BYTES;
    item->used = MAX(item->used, status.st_mtime);
    item->in_use |= g_str_has_suffix(path, ".data") && is_held(path);
}

static int by_age(const void *a, const void *b)
{
    const struct cache_item *first = *(void *const *)a, *second = *(void *const *)b;
    return first->used != second->used ? (first->used > second->used ? 1 : -1)
                                       : strcmp(first->stem, second->stem);
}

GPtrArray *cache_folder_list(const char *folder, GError **error)
{
    g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(destroy_item);
    if (!g_file_test(folder, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&items);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, error);
    if (!listing)
        return NULL;
    g_autoptr(GRegex) ours = g_regex_new(NAME_PATTERN, G_REGEX_RAW, 0, NULL);
    g_autoptr(GHashTable) by_stem = g_hash_table_new(g_str_hash, g_str_equal);
    for (const char *name; (name = g_dir_read_name(listing));) {
        g_autoptr(GMatchInfo) match = NULL;
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_regex_match(ours, name, 0, &match))
            add_file(items, by_stem, path, match);
    }
    g_ptr_array_sort(items, by_age);
    return g_steal_pointer(&items);
}

bool cache_item_remove(const struct cache_item *item, GError **error)
{
    for (guint i = 0; i < item->paths->len; i++)
        if (unlink(item->paths->pdata[i]) != 0 && errno != ENOENT)
            return error_errno(error, ERROR_FAILED, item->paths->pdata[i]);
    return true;
}
