#include "tests/support/scratch_file.h"

#include <glib/gstdio.h>

#include "tests/support/check.h"

char *scratch_file(const char *text)
{
    char *path = NULL;
    assert_true(g_close(g_file_open_tmp("groundwork-XXXXXX.pl", &path, NULL), NULL));
    assert_true(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    return path;
}
