#include "workers/data/readers/image_index.h"

#include <string.h>

#include "workers/data/image.h"
#include "workers/data/words.h"

struct match {
    const char *file, *rival; /* a rival makes the name ambiguous */
};

struct image_index {
    char *folder;
    GPtrArray *files;
    GHashTable *exact;         /* from paths below the folder, as spelled, to files */
    GHashTable *whole, *tails; /* from those paths folded, and from their ends, to matches */
    GHashTable *claimed;
    bool copies;
};

static void add_match(const struct image_index *index, GHashTable *matches, const char *name,
                      const char *file)
{
    struct match *match = g_hash_table_lookup(matches, name);
    if (!match)
        g_hash_table_insert(matches, g_strdup(name),
                            g_memdup2(&(struct match){file, NULL}, sizeof *match));
    else if (!index->copies)
        match->rival = file;
}

static const char *after_slash(const char *path)
{
    const char *slash = strchr(path, '/');
    return slash ? slash + 1 : NULL;
}

static void add_name(const struct image_index *index, const char *name, const char *file)
{
    add_match(index, index->whole, name, file);
    while ((name = after_slash(name)))
        add_match(index, index->tails, name, file);
}

struct image_index *image_index_create(const char *folder, bool copies, GError **error)
{
    g_autoptr(ImageIndex) index = g_new(struct image_index, 1);
    *index = (struct image_index){
        .folder = g_strdup(folder),
        .files = g_ptr_array_new_with_free_func(g_free),
        .exact = g_hash_table_new(g_str_hash, g_str_equal),
        .whole = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .tails = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .claimed = g_hash_table_new(NULL, NULL),
        .copies = copies,
    };
    if (!image_find(folder, index->files, error))
        return NULL;
    for (unsigned i = 0; i < index->files->len; i++) {
        char *file = index->files->pdata[i], *below = file + strlen(folder);
        below += strspn(below, "/");
        g_hash_table_insert(index->exact, below, file);
        g_autofree char *name = words_fold(below);
        add_name(index, name, file);
        char *ending = strrchr(name, '.');
        if (ending) {
            *ending = '\0';
            add_name(index, name, file);
        }
    }
    return g_steal_pointer(&index);
}

void image_index_destroy(struct image_index *index)
{
    if (!index)
        return;
    g_free(index->folder);
    g_ptr_array_unref(index->files);
    g_hash_table_unref(index->exact);
    g_hash_table_unref(index->whole);
    g_hash_table_unref(index->tails);
    g_hash_table_unref(index->claimed);
    g_free(index);
}

const char *image_index_find(const struct image_index *index, const char *name, GError **error)
{
    const char *file = g_hash_table_lookup(index->exact, name);
    if (file)
        return file;
    g_autofree char *folded = g_strdelimit(words_fold(name), "\\", '/');
    const char *path = folded + (g_str_has_prefix(folded, "./") ? 2 : 0);
    const struct match *match = g_hash_table_lookup(index->whole, path);
    if (!match)
        match = g_hash_table_lookup(index->tails, path);
    while (!match && (path = after_slash(path)))
        match = g_hash_table_lookup(index->whole, path);
    if (match && !match->rival)
        return match->file;
    if (match)
        error_input(error, "'%s' could be %s or %s", name, match->file, match->rival);
    else if (!*name)
        error_input(error, "the image's name is empty");
    else
        error_input(error, "no PNG or JPEG image '%s' in %s", name, index->folder);
    return NULL;
}

const char *image_index_claim(struct image_index *index, const char *name, GError **error)
{
    const char *file = image_index_find(index, name, error);
    if (!file || g_hash_table_add(index->claimed, (void *)file))
        return file;
    error_input(error, "%s is listed twice", file);
    return NULL;
}

GPtrArray *image_index_leftovers(const struct image_index *index)
{
    g_autoptr(GHashTable) folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GPtrArray *leftovers = g_ptr_array_new();
    for (unsigned i = 0; i < index->files->len; i++)
        if (g_hash_table_contains(index->claimed, index->files->pdata[i]))
            g_hash_table_add(folders, g_path_get_dirname(index->files->pdata[i]));
    for (unsigned i = 0; i < index->files->len; i++) {
        g_autofree char *folder = g_path_get_dirname(index->files->pdata[i]);
        if (g_hash_table_contains(folders, folder) &&
            !g_hash_table_contains(index->claimed, index->files->pdata[i]))
            g_ptr_array_add(leftovers, index->files->pdata[i]);
    }
    return leftovers;
}
