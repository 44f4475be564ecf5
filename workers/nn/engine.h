/* Runs a graph on a device: training steps, optimiser included, and inference.
 *
 * An engine allocates everything when it is made, or given images, and nothing during a step. It
 * is used from one thread. Work may run behind the caller's back, so a failure can surface in a
 * later call; after one, the engine can only be destroyed.
 */
#ifndef WORKERS_NN_ENGINE_H
#define WORKERS_NN_ENGINE_H

#include "workers/nn/device.h"
#include "workers/nn/graph.h"
#include "workers/nn/sample.h"

/* Sums over a group of ranks. Every rank starts the same sums in the same order. */
struct nn_reducer {
    int rank, size;
    void (*start)(double *values, size_t count); /* in place; ready after `finish` */
    void (*poll)(void);                          /* lets the started sums make progress */
    void (*finish)(void);
};

struct nn_options {
    enum nn_device device; /* CPU or CUDA */
    int threads;
    int gpu;                          /* taken modulo the number of GPUs */
    int batch;                        /* this rank's images in a step; 0: inference only */
    const struct nn_reducer *reducer; /* NULL when alone */
};

/* The CPU sums gradients in single precision over this many consecutive images and in double
 * precision beyond. So while each rank's batch is a multiple of it, the rounded sum does not
 * depend on how the work is shared out. */
enum { NN_GRAIN = 4 };

/* Blocks of graph->parameter_count floats, all zero at first. */
enum nn_block {
    NN_WEIGHTS,
    NN_AVERAGE, /* the moving average of the weights, which inference uses */
    NN_MOMENT,
    NN_VARIANCE,
    NN_GRADIENT, /* of the last step, summed over ranks; read only */
    NN_BLOCK_COUNT
};

/* The optimiser's settings for one step: see ops/update.h. */
struct nn_update {
    float adam_rate, muon_rate, weight_decay;
    float beta1, beta2, muon_beta;
    float debias1, debias2; /* 1 / (1 - beta^t) */
    float averaging;        /* the share by which the average moves to the new weights */
};

/* A tensor to fetch: [images][nn_size(its shape)] floats. */
struct nn_output {
    int tensor;
    float *values;
};

struct nn_engine;

/* The graph is copied. An engine for inference has only NN_AVERAGE. */
struct nn_engine *nn_engine_create(const struct nn_graph *graph, struct nn_options options,
                                   GError **error);
void nn_engine_destroy(struct nn_engine *engine); /* accepts NULL */

typedef struct nn_engine NnEngine;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NnEngine, nn_engine_destroy)

bool nn_write(struct nn_engine *engine, enum nn_block block, const float *values, GError **error);
bool nn_read(struct nn_engine *engine, enum nn_block block, float *values, GError **error);

/* `rgb` holds images of the graph's size back to back, and `images` picks `count` of them (NULL:
 * the first `count`). Both must stay valid until the next call. */
bool nn_set_images(struct nn_engine *engine, const uint8_t *rgb, const uint32_t *images,
                   size_t count, GError **error);

/* One step on options.batch samples, whose targets are [batch][max_targets][nn_target_width].
 * The arguments may be reused at once. Collective. */
bool nn_train(struct nn_engine *engine, const struct nn_sample *samples, const float *targets,
              const struct nn_update *update, GError **error);

/* Stores this rank's losses, summed over its samples since the last call, and resets them. */
bool nn_take_losses(struct nn_engine *engine, double losses[NN_LOSS_COUNT], GError **error);

/* Runs the inference operations with the averaged weights, on any number of samples. A sample's
 * outputs do not depend on the other samples. */
bool nn_infer(struct nn_engine *engine, const struct nn_sample *samples, size_t count,
              const struct nn_output *outputs, int output_count, GError **error);

#endif
