/* Seeded random inputs for any graph: weights, images, samples and targets. */
#ifndef TESTS_SUPPORT_BATCH_H
#define TESTS_SUPPORT_BATCH_H

#include "workers/nn/engine.h"

struct batch {
    int count;
    uint8_t *rgb;              /* `count` images, which the samples use in reverse order */
    struct nn_sample *samples; /* [count] */
    float *targets;            /* [count][max_targets][nn_target_width] */
};

enum batch_kind {
    /* What training usually sees: every image has labels, on 3 to 10 objects. For timing. */
    BATCH_TYPICAL,
    /* Also images without labels, without objects and with the most objects allowed, uncertain
     * objects, and concepts that are unknown or soft. */
    BATCH_AWKWARD,
};

struct batch *batch_random(const struct nn_graph *graph, enum batch_kind kind, int count,
                           uint64_t seed);
void batch_destroy(struct batch *batch); /* accepts NULL */

typedef struct batch Batch;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Batch, batch_destroy)

/* Returns a block of starting weights whose biases are not zero, for the caller to g_free. */
float *batch_weights(const struct nn_graph *graph, uint64_t seed);

/* Usual settings of the optimiser for step 1, 2 and so on. */
struct nn_update batch_update(int step);

/* Returns an engine that has the batch's images, and `weights` as its weights and their average.
 * Exits on failure, as do the functions below: they serve benchmarks as well as tests. */
struct nn_engine *batch_engine(const struct nn_graph *graph, struct nn_options options,
                               const struct batch *batch, const float *weights);

/* Takes one step and stores its losses. A zeroed `update` leaves the weights alone. */
void batch_step(struct nn_engine *engine, const struct batch *batch, struct nn_update update,
                double losses[NN_LOSS_COUNT]);

/* Returns a copy of a block, for the caller to g_free. */
float *batch_read(struct nn_engine *engine, const struct nn_graph *graph, enum nn_block block);

#endif
