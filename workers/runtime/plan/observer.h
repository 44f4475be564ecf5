/* An observer is whatever predicts facts for one seed: a model for each fold, or a user's file.
 * This plans the tasks that make it and the tasks that stream its facts. */
#ifndef WORKERS_RUNTIME_PLAN_OBSERVER_H
#define WORKERS_RUNTIME_PLAN_OBSERVER_H

#include "proto/graph.h"
#include "workers/perception/recipe.h"
#include "workers/runtime/plan/source.h"
#include "workers/runtime/tasks/importing.h"

struct model_choice {
    struct recipe recipe;
    json_t *settings;                     /* the recipe dumped, defaults included */
    const char *from;                     /* a file that training starts from, or NULL */
    struct hash from_hash, backbone_hash; /* empty if there is none */
};

struct observer {
    struct graph *graph;
    struct source *source;
    int seed;
    char *label;
    double image_cost;
    /* Either a file, */
    const struct predictions *predictions;
    /* or for each fold a task whose output is a model. */
    uint32_t *models;
    const char *device;
    const struct model_choice *model; /* NULL if it is chosen only as the job runs */
};

struct model_request {
    const struct model_choice *model;
    const struct observer *base; /* whose models training starts from, or NULL */
    const char *level, *device, *label;
};

/* What the arguments point to, labels aside, must outlive the observer. The first leaves `models`
 * and `image_cost` for the caller to fill in. */
struct observer *observer_create(struct graph *graph, struct source *source, int seed,
                                 const char *device, const char *label);
struct observer *observer_train(struct graph *graph, struct source *source, int seed,
                                const struct model_request *request, GError **error);
struct observer *observer_import(struct graph *graph, struct source *source, int seed,
                                 const struct predictions *predictions, const char *label);
void observer_destroy(struct observer *observer); /* accepts NULL */

/* The folds of another source take the observer's own in turn. */

/* What identifies the facts of a fold, in the specs of the tasks that read them. */
const char *observer_identity(const struct observer *observer, int fold);

/* Plans the streams that cover a sample of `source`, and adds those that are not yet in `streams`,
 * an array of task indices. */
bool observer_cover(const struct observer *observer, struct source *source,
                    const struct sample *sample, int fold, GArray *streams, GError **error);

#endif
