#include "workers/runtime/kinds.h"

#include <string.h>

#include "workers/perception/train.h"
#include "workers/reasoners/reasoner.h"
#include "workers/runtime/tasks/choosing.h"
#include "workers/runtime/tasks/decoding.h"
#include "workers/runtime/tasks/diagnosing.h"
#include "workers/runtime/tasks/drill.h"
#include "workers/runtime/tasks/explaining.h"
#include "workers/runtime/tasks/importing.h"
#include "workers/runtime/tasks/perceiving.h"
#include "workers/runtime/tasks/reasoning.h"
#include "workers/runtime/tasks/scoring.h"
#include "workers/runtime/tasks/training.h"
#include "workers/runtime/tasks/transferring.h"

static const struct {
    const char *name;
    errand_function *function;
} kinds[] = {
    {"decode", decoding_run},  {"train", training_run},     {"perceive", perceiving_run},
    {"import", importing_run}, {"score", scoring_run},      {"transfer", transferring_run},
    {"choose", choosing_run},  {"reason", reasoning_run},   {"drill", drill_run},
    {"feed", drill_feed},      {"explain", explaining_run}, {"diagnose", diagnosing_run},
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
    static char text[64];
    g_snprintf(text, sizeof text, "%s (perception %d, reasoners %d)", GROUNDWORK_VERSION,
               PERCEPTION_VERSION, REASONER_VERSION);
    return text;
}
