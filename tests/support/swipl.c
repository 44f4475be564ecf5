#include "tests/support/swipl.h"

#include <glib/gstdio.h>

#include "tests/support/check.h"
#include "tests/support/scratch_file.h"

char *swipl_run(const char *program, const char *goal)
{
    char *swipl = g_find_program_in_path("swipl");
    if (!swipl)
        skip();
    g_autofree char *path = scratch_file(program), *complaints = NULL;
    char *output = NULL;
    char *command[] = {swipl, "-q", "-g", (char *)goal, "-t", "halt", path, NULL};
    assert_true(g_spawn_sync(NULL, command, NULL, 0, NULL, NULL, &output, &complaints, NULL, NULL));
    g_unlink(path);
    g_free(swipl);
    assert_string_equal(complaints, "");
    return output;
}
