/* What several readers need in order to find their files. */
#include "workers/data/readers/reader.h"

#include <dirent.h>
#include <stdio.h>
#include <string.h>

#include "base/tree.h"
#include "workers/data/words.h"

int reader_part_named(const char *word)
{
    return words_find(WORDS("train", "training"), word) >= 0                   ? DATASET_TRAIN
           : words_find(WORDS("val", "valid", "validation", "dev"), word) >= 0 ? DATASET_VAL
           : words_find(WORDS("test", "testing"), word) >= 0                   ? DATASET_TEST
                                                                               : -1;
}

char *reader_folder(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_DIR) ? g_strdup(path) : g_path_get_dirname(path);
}

static void collect(const char *path, int depth, reader_filter *filter, GPtrArray *files)
{
    DIR *folder = opendir(path);
    for (struct dirent *entry; folder && (entry = readdir(folder));) {
        if (entry->d_name[0] == '.')
            continue;
        g_autofree char *inner = g_build_filename(path, entry->d_name, NULL);
        if (entry->d_type != DT_REG && g_file_test(inner, G_FILE_TEST_IS_DIR)) {
            if (depth > 0)
                collect(inner, depth - 1, filter, files);
        } else if (filter(inner)) {
            g_ptr_array_add(files, g_steal_pointer(&inner));
        }
    }
    if (folder)
        closedir(folder);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

GPtrArray *reader_files(const char *path, int depth, reader_filter *filter)
{
    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && filter(path))
        g_ptr_array_add(files, g_strdup(path));
    collect(path, depth, filter, files);
    g_ptr_array_sort(files, by_name);
    return files;
}

bool reader_starts_with_any(const char *path, const char *const *texts)
{
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "rbe") : NULL;
    if (!file)
        return false;
    char start[1 << 16];
    size_t size = fread(start, 1, sizeof start, file);
    fclose(file);
    for (; *texts; texts++)
        if (memmem(start, size, *texts, strlen(*texts)))
            return true;
    return false;
}

json_t *reader_json(const char *path, GError **error)
{
    return tree_load(path, READER_MAX_JSON_BYTES, JSON_REJECT_DUPLICATES, error);
}
