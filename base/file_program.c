/* The files that belong to the program. They are apart from file.c so that the C library, which
 * runs inside other programs, can be linked with definitions of its own. */
#include "base/file.h"

#include <dlfcn.h>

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
