/* Every fuzz target on its seeds, which it must accept, and on the inputs that once broke it. */
#include "tests/support/scratch_folder.h"

#include "base/file.h"
#include "tests/fuzz/targets/target.h"

/* Returns how many inputs there are in tests/fuzz/KIND/TARGET. */
static int replay(void **state, const struct fuzz_target *target, const char *kind, bool sound)
{
    g_autofree char *folder = g_build_filename("tests/fuzz", kind, target->name, NULL);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    int count = 0;
    for (const char *name; listing && (name = g_dir_read_name(listing)); count++) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        size_t size;
        g_autofree char *bytes = file_read(path, 1 << 20, &size, NULL);
        assert_non_null(bytes);
        g_autoptr(GError) error = NULL;
        if (!fuzz_run(target, *state, bytes, size, &error) && sound)
            fail_msg("%s: %s", path, error->message);
    }
    return count;
}

static void every_target_accepts_its_seeds_and_survives_its_findings(void **state)
{
    for (const struct fuzz_target *target = fuzz_targets; target->name; target++) {
        if (replay(state, target, "seeds", true) == 0)
            fail_msg("%s has no seeds", target->name);
        replay(state, target, "findings", false);
    }
}

int main(void)
{
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    const struct CMUnitTest tests[] = {
        scratch_folder_test(every_target_accepts_its_seeds_and_survives_its_findings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
