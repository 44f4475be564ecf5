/* Carries each step's samples, targets and settings to the device.
 *
 * A ring of slots lets the host run a few steps ahead, and a slot is uploaded while earlier steps
 * are still running. The addresses in a CUDA graph are fixed, so each slot has its own graphs.
 */
#ifndef WORKERS_NN_CUDA_FEED_H
#define WORKERS_NN_CUDA_FEED_H

#include "workers/nn/cuda/schedule.h"

enum gpu_program {
    GPU_TRAIN,
    GPU_UPDATE, /* the optimiser, when it must wait for other ranks */
    GPU_INFER,
    GPU_PROGRAM_COUNT
};

struct gpu_ring;

/* `target_floats` is for one image. */
struct gpu_ring *gpu_ring_create(struct gpu *gpu, int images, size_t target_floats);
void gpu_ring_destroy(struct gpu_ring *ring); /* accepts NULL */

/* Replaces every slot's graphs. A schedule may be NULL. */
void gpu_ring_compile(struct gpu_ring *ring,
                      struct gpu_schedule *const schedules[GPU_PROGRAM_COUNT], const uint8_t *rgb,
                      size_t stored_bytes);

/* Moves on to the next slot and uploads it. Copies of the first sample fill it up. In inference,
 * `targets` and `update` are NULL. */
void gpu_ring_load(struct gpu_ring *ring, const struct nn_sample *samples, int count,
                   const float *targets, const struct nn_update *update);

/* Starts a program on the slot that was loaded last. */
void gpu_ring_run(struct gpu_ring *ring, enum gpu_program program);

#endif
