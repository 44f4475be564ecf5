#include "base/file.h"

#include <errno.h>
#include <sys/stat.h>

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

bool file_write(const char *path, const void *bytes, size_t size, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return error_errno(error, ERROR_FAILED, folder);
    return g_file_set_contents_full(path, bytes, (gssize)size,
                                    G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                    0666, error);
}
