/* Training a perception model, in one process or as one rank of a group. */
#ifndef WORKERS_PERCEPTION_TRAIN_H
#define WORKERS_PERCEPTION_TRAIN_H

#include "workers/data/dataset.h"
#include "workers/nn/device.h"
#include "workers/perception/group.h"
#include "workers/perception/recipe.h"

/* Part of a task's id: raised whenever a change alters what training or perceiving computes. */
enum { PERCEPTION_VERSION = 1 };

struct train_request {
    const struct recipe *recipe;
    const struct dataset *dataset;
    const uint32_t *images; /* the pool; the labels of only the first `labelled` are read */
    size_t image_count, labelled;
    uint64_t seed;
    double minutes;         /* if positive, replaces the recipe's steps */
    const char *from;       /* a model to start from, or NULL */
    const char *out;        /* the model file, written atomically by rank 0 */
    const char *losses;     /* where rank 0 then writes the loss curve, as CSV; or NULL */
    const char *checkpoint; /* resumed from if it exists, and rewritten now and then; or NULL */
    const char *cache;      /* see pixels_open */
    enum nn_device device;
    int threads;
    const struct group *group; /* NULL when training alone */
    /* Called on every rank, every few steps; may be NULL. When it returns false on any rank, all
     * of them write the checkpoint and stop with an error. */
    bool (*on_progress)(void *context, double share, double loss);
    void *context;
};

/* Collective. On the CPU the weights do not depend on the number of ranks or threads, nor on
 * whether the run was resumed. */
bool train_model(const struct train_request *request, GError **error);

#endif
