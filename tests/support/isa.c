#include "tests/support/isa.h"

const struct cpu_isa *isa_or_skip(void **state)
{
    GError *error = NULL;
    g_setenv(CPU_ISA_VARIABLE, *state, TRUE);
    const struct cpu_isa *isa = cpu_isa_choose(&error);
    if (error && error->code == ERROR_INPUT) {
        g_error_free(error);
        skip();
    }
    assert_no_error(error);
    return isa;
}
