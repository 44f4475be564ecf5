#include "tests/support/check.h"

#include <string.h>

void assert_no_error(const GError *error)
{
    if (error)
        fail_msg("unexpected error: %s", error->message);
}

void assert_error_says(GError **error, const char *text)
{
    const char *message = *error ? (*error)->message : "(no error)";
    if (!strstr(message, text))
        fail_msg("expected an error with \"%s\", got: %s", text, message);
    g_clear_error(error);
}

char *real_data_or_skip(const char *name)
{
    const char *root = g_getenv("GROUNDWORK_DATA");
    char *path = root ? g_build_filename(root, name, NULL) : NULL;
    if (path && g_file_test(path, G_FILE_TEST_EXISTS))
        return path;
    g_free(path);
    print_message("skipped: $GROUNDWORK_DATA/%s is absent\n", name);
    skip();
    return NULL;
}
