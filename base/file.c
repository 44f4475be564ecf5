#include "base/file.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *file_read(const char *path, size_t limit, size_t *size, GError **error)
{
    struct stat status;
    g_autoptr(GError) cause = NULL;
    char *contents = NULL;
    if (stat(path, &status) != 0)
        error_errno(error, ERROR_INPUT, path);
    else if (!S_ISREG(status.st_mode))
        error_input(error, "%s: not a regular file", path);
    else if ((size_t)status.st_size > limit)
        error_input(error, "%s: %zu bytes is over the limit of %zu", path, (size_t)status.st_size,
                    limit);
    else if (!g_file_get_contents(path, &contents, size, &cause))
        error_input(error, "%s", cause->message);
    return contents;
}

bool file_exists_in(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static bool write_as(GFileSetContentsFlags flags, const char *path, const void *bytes, size_t size,
                     GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return error_errno(error, ERROR_FAILED, folder);
    return g_file_set_contents_full(path, size ? bytes : "", (gssize)size, flags, 0666, error);
}

bool file_write(const char *path, const void *bytes, size_t size, GError **error)
{
    return write_as(G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, path, bytes, size,
                    error);
}

bool file_write_quickly(const char *path, const void *bytes, size_t size, GError **error)
{
    /* GLib 2.74 would write over the start of a longer file and leave its end. */
    if (unlink(path) != 0 && errno != ENOENT)
        return error_errno(error, ERROR_FAILED, path);
    return write_as(G_FILE_SET_CONTENTS_NONE, path, bytes, size, error);
}

bool file_write_text(const char *path, const char *text, GError **error)
{
    return file_write(path, text, strlen(text), error);
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int type G_GNUC_UNUSED, struct FTW *place G_GNUC_UNUSED)
{
    remove(path);
    return 0;
}

bool file_remove_tree(const char *folder)
{
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    return !g_file_test(folder, G_FILE_TEST_EXISTS);
}
