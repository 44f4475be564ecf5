/* The libFuzzer program, which tests/fuzz/run drives. $FUZZ_TARGET names an entry of the table and
 * $FUZZ_SCRATCH a folder for its files; without them it lists the targets. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/fuzz/targets/target.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static const struct fuzz_target *target;
static const char *scratch;

int LLVMFuzzerInitialize(int *argc G_GNUC_UNUSED, char ***argv G_GNUC_UNUSED)
{
    scratch = g_getenv("FUZZ_SCRATCH");
    for (target = fuzz_targets; target->name; target++)
        if (scratch && g_strcmp0(target->name, g_getenv("FUZZ_TARGET")) == 0)
            return 0;
    for (target = fuzz_targets; target->name; target++)
        puts(target->name);
    exit(g_getenv("FUZZ_TARGET") ? ERROR_INPUT : 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    g_autoptr(GError) error = NULL;
    fuzz_run(target, scratch, bytes, size, &error);
    return 0;
}
