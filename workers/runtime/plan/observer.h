/* An observer is whatever predicts facts for one seed: a model for each fold, or a user's file.
 * This plans the tasks that make it and the tasks that stream its facts. */
#ifndef WORKERS_RUNTIME_PLAN_OBSERVER_H
#define WORKERS_RUNTIME_PLAN_OBSERVER_H

#include "proto/graph.h"
#include "workers/perception/recipe.h"
#include "workers/runtime/plan/source.h"
#include "workers/runtime/tasks/importing.h"

struct observer {
    struct graph *graph;
    struct source *source;
    int seed;
    char *label;
    /* Either of these. */
    const struct predictions *predictions;
    uint32_t *models; /* the train task of each fold */
    const char *device;
    double image_cost;
};

struct model_request {
    const struct recipe *recipe;
    json_t *settings; /* the recipe, dumped */
    const char *level, *device;
    const char *label;
};

/* The graph, source and predictions must outlive the observer. */
struct observer *observer_train(struct graph *graph, struct source *source, int seed,
                                const struct model_request *request, GError **error);
struct observer *observer_import(struct graph *graph, struct source *source, int seed,
                                 const struct predictions *predictions, const char *label);
void observer_destroy(struct observer *observer); /* accepts NULL */

/* What identifies the facts of a fold, in the specs of the tasks that read them. */
const char *observer_identity(const struct observer *observer, int fold);

/* Plans the streams that cover a sample. Those not yet in `shards`, an array of ids, are added to
 * it and to `parents`, an array of task indices. */
bool observer_cover(const struct observer *observer, const struct sample *sample, int fold,
                    json_t *shards, GArray *parents, GError **error);

#endif
