#include "coordinator/store.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/tree.h"

#define RESULT_FILE "result.json"

struct store *store_create(const char *run_folder, const char *cache)
{
    struct store *store = g_new(struct store, 1);
    store->root =
        cache ? g_canonicalize_filename(cache, NULL) : g_build_filename(run_folder, "store", NULL);
    struct hash run = hash_bytes(run_folder, strlen(run_folder));
    store->work = g_build_filename(store->root, "work", run.text, NULL);
    store->session = g_random_int();
    return store;
}

void store_destroy(struct store *store)
{
    if (!store)
        return;
    g_free(store->root);
    g_free(store->work);
    g_free(store);
}

char *store_path(const struct store *store, const char *id, const char *file)
{
    return g_build_filename(store->root, id, file, NULL);
}

char *store_checkpoint(const struct store *store, const char *id)
{
    return g_build_filename(store->root, "checkpoints", id, NULL);
}

char *store_begin(const struct store *store, uint64_t attempt, GError **error)
{
    g_autofree char *work =
        g_strdup_printf("%s/%08x-%" G_GUINT64_FORMAT, store->work, store->session, attempt);
    if (g_mkdir_with_parents(work, 0777) == 0)
        return g_steal_pointer(&work);
    error_errno(error, ERROR_FAILED, work);
    return NULL;
}

bool store_commit(const struct store *store, const char *work, const char *id, const char *result,
                  GError **error)
{
    g_autofree char *file = g_build_filename(work, RESULT_FILE, NULL);
    g_autofree char *output = store_path(store, id, NULL);
    g_autofree char *earlier = store_result(store, id);
    if (!earlier) {
        file_remove_tree(output); /* the remains of a folder that someone damaged */
        if (!file_write_text(file, result, error))
            return false;
        if (rename(work, output) != 0 && errno != ENOTEMPTY && errno != EEXIST)
            return error_errno(error, ERROR_FAILED, output);
    }
    g_autofree char *checkpoint = store_checkpoint(store, id);
    unlink(checkpoint);
    return true;
}

char *store_result(const struct store *store, const char *id)
{
    g_autofree char *output = store_path(store, id, NULL);
    g_autoptr(json_t) result = tree_read(output, RESULT_FILE, NULL);
    if (!json_is_object(result))
        return NULL;
    return file_exists_in(output, tree_text(result, "file")) ? json_dumps(result, JSON_COMPACT)
                                                             : NULL;
}
