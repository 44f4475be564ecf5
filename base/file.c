#include "base/file.h"

#include <dlfcn.h>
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

char *file_beside_program(const char *name)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(program);
    return g_build_filename(folder, name, NULL);
}

void *file_load_module(const char *name, const char *symbol, GError **error)
{
    g_autofree char *file = g_strdup_printf("libgroundwork-%s.so", name);
    g_autofree char *path = file_beside_program(file);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        error_input(error, "this build has no %s support (%s is missing)", name, path);
        return NULL;
    }
    void *module = dlopen(path, RTLD_LAZY | RTLD_GLOBAL);
    void *found = module ? dlsym(module, symbol) : NULL;
    if (!found)
        error_input(error, "cannot load %s support: %s", name, dlerror());
    return found;
}
