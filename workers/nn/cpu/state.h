/* The state of a CPU engine. Its threads never share an image: each is a worker with an arena of
 * its own, and they meet only to sum gradients and to share out the layers for the optimiser. */
#ifndef WORKERS_NN_CPU_STATE_H
#define WORKERS_NN_CPU_STATE_H

#include <stdatomic.h>

#include "workers/nn/cpu/pass.h"
#include "workers/nn/cpu/profile.h"

struct cpu_worker {
    float *arena, *scratch;
    float *d_filters; /* of the grain in hand */
    double *sums;     /* a block: the gradient of the step so far */
    /* The layers from this one on have their last term in `sums`. */
    atomic_int summed_from;
    double losses[NN_LOSS_COUNT];
    struct cpu_profile profile;
};

struct cpu_engine {
    struct cpu_plan plan;
    struct nn_options options;
    void *memory; /* holds all the arrays */
    size_t memory_size;

    float *blocks[NN_BLOCK_COUNT];
    float *filters, *reverse_filters, *average_filters;
    bool filters_fresh, average_filters_fresh;

    const uint8_t *rgb;
    const uint32_t *images;
    size_t image_count;

    int trainers; /* the workers that a step has grains for */
    int worker_count;
    struct cpu_worker workers[];
};

/* Does tasks 0 to count - 1, each on one of the first `workers` workers. Worker 0 is the calling
 * thread. With as many tasks as workers, task i is done by worker i. */
typedef void cpu_task(struct cpu_engine *engine, struct cpu_worker *worker, size_t task, void *job);
void cpu_share(struct cpu_engine *engine, int workers, size_t count, cpu_task *task, void *job);

/* Makes one layer's filters from NN_WEIGHTS, or from NN_AVERAGE. */
void cpu_make_filters(struct cpu_engine *engine, const struct cpu_worker *worker, int layer,
                      enum nn_block block);

/* A pass over some of `samples`, ready to run. */
struct cpu_pass cpu_begin_pass(const struct cpu_engine *engine, const struct cpu_worker *worker,
                               const struct nn_sample *samples, int count, bool training);

void cpu_train(struct cpu_engine *engine, const struct nn_sample *samples, const float *targets,
               const struct nn_update *update);
void cpu_infer(struct cpu_engine *engine, const struct nn_sample *samples, size_t count,
               const struct nn_output *outputs, int output_count);

#endif
