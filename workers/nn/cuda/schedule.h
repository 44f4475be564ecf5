/* Kernel launches and the order between them, from which CUDA graphs are made. */
#ifndef WORKERS_NN_CUDA_SCHEDULE_H
#define WORKERS_NN_CUDA_SCHEDULE_H

#include "workers/nn/cuda/gpu.h"
#include "workers/nn/cuda/kernels.h"

struct gpu_launch {
    const void *kernel;
    dim3 grid;
    int threads;
    size_t shared;     /* bytes of dynamic shared memory */
    bool starts_early; /* it calls await_predecessor, so it may overlap the launch before */
    bool urgent;       /* its blocks go ahead of other launches' */
    union {
        struct gpu_view view;
        struct gpu_conv conv;
        struct gpu_shares shares;
        struct gpu_chain chain;
        struct gpu_update update;
        struct gpu_clear clear;
    } arguments;
};

struct gpu_schedule;

struct gpu_schedule *gpu_schedule_create(void);
void gpu_schedule_destroy(struct gpu_schedule *schedule); /* accepts NULL */

/* Adds a launch that follows launch `after`, unless that is NN_NONE. Returns its number. */
int gpu_schedule_add(struct gpu_schedule *schedule, struct gpu_launch launch, int after);

/* Also makes `then` follow `first`. */
void gpu_schedule_order(struct gpu_schedule *schedule, int first, int then);

/* Makes the latest launch follow all the others. */
void gpu_schedule_join(struct gpu_schedule *schedule);

/* Returns a graph that reads `feed`, for the caller to destroy, or NULL after a failure. */
cudaGraphExec_t gpu_schedule_compile(const struct gpu_schedule *schedule, struct gpu *gpu,
                                     struct gpu_feed feed);

/* Starts one launch, which reads no feed, on the stream. */
void gpu_launch_now(struct gpu *gpu, struct gpu_launch launch);

#endif
