/* The annotations and the streamed predictions of a task's test images, pooled over its folds. */
#ifndef WORKERS_RUNTIME_TASKS_PAIR_H
#define WORKERS_RUNTIME_TASKS_PAIR_H

#include "workers/runtime/errand.h"

struct pair {
    struct facts *truth, *predicted;
};

/* Fills a zeroed pair from inputs["folds"] of inputs["study"], in their order. `schema` is that of
 * the model; NULL stands for the study's. */
bool pair_read(struct errand *errand, const json_t *inputs, const struct schema *schema,
               struct pair *pair, GError **error);
void pair_clear(struct pair *pair);

typedef struct pair Pair;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pair, pair_clear)

#endif
