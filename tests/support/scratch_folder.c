#include "tests/support/scratch_folder.h"

#include <stdio.h>

#include "base/file.h"

static GStringChunk *paths;

int scratch_folder_create(void **state)
{
    paths = g_string_chunk_new(4096);
    *state = g_dir_make_tmp("groundwork-XXXXXX", NULL);
    return !*state;
}

int scratch_folder_remove(void **state)
{
    g_autofree char *folder = *state;
    g_string_chunk_free(paths);
    return !file_remove_tree(folder);
}

const char *scratch_folder_path(void **state, const char *name)
{
    g_autofree char *path = g_build_filename(*state, name, NULL);
    return g_string_chunk_insert(paths, path);
}

const char *scratch_folder_write(void **state, const char *name, const void *bytes, size_t size)
{
    const char *path = scratch_folder_path(state, name);
    assert_true(file_write_quickly(path, bytes, size, NULL));
    return path;
}
