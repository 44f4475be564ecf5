#include "workers/runtime/kinds.h"

#include <string.h>

#include "workers/runtime/tasks/drill.h"

static const struct {
    const char *name;
    errand_function *function;
} kinds[] = {
    {"drill", drill_run},
    {"feed", drill_feed},
};

errand_function *kinds_find(const char *kind, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (strcmp(kinds[i].name, kind) == 0)
            return kinds[i].function;
    error_input(error, "this worker knows no task of the kind '%s'", kind);
    return NULL;
}

const char *kinds_build(void)
{
    return GROUNDWORK_VERSION;
}

int kinds_gpu_count(void)
{
    return 0;
}
