#include "workers/runtime/tasks/scoring.h"

#include <string.h>

#include "workers/perception/diagnostics/confusion.h"
#include "workers/perception/score.h"
#include "workers/runtime/tasks/pair.h"

json_t *scoring_run(struct errand *errand, GError **error)
{
    g_auto(Pair) pair = {0};
    if (!pair_read(errand, errand->inputs, NULL, &pair, error))
        return NULL;
    return json_pack("{so so}", "metrics", score_perception(pair.truth, pair.predicted), "concepts",
                     confusion_of_concepts(pair.truth, pair.predicted));
}
