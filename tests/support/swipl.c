#include "tests/support/swipl.h"

#include <glib/gstdio.h>

#include "tests/support/check.h"

char *swipl_run(const char *program, const char *goal)
{
    char *swipl = g_find_program_in_path("swipl");
    if (!swipl)
        skip();
    g_autofree char *path = NULL, *complaints = NULL;
    char *output = NULL;
    assert_true(g_close(g_file_open_tmp("groundwork-XXXXXX.pl", &path, NULL), NULL));
    assert_true(g_file_set_contents_full(path, program, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    char *command[] = {swipl, "-q", "-g", (char *)goal, "-t", "halt", path, NULL};
    assert_true(g_spawn_sync(NULL, command, NULL, 0, NULL, NULL, &output, &complaints, NULL, NULL));
    g_unlink(path);
    g_free(swipl);
    assert_string_equal(complaints, "");
    return output;
}
