/* Schedules what a step does to the parameters: weight gradients, their sums, and the optimiser.
 * All but the last launch run beside the backward pass. */
#ifndef WORKERS_NN_CUDA_LEARN_H
#define WORKERS_NN_CUDA_LEARN_H

#include "workers/nn/cuda/schedule.h"
#include "workers/nn/cuda/store.h"

struct gpu_learner;

/* When `updates` is false, the schedule stops at the summed gradient. */
struct gpu_learner *gpu_learner_create(const struct gpu_store *store, struct gpu_schedule *schedule,
                                       bool updates);

/* Notes a convolution whose output's gradient is about to be complete. */
void gpu_learner_add(struct gpu_learner *learner, const struct nn_op *op);

/* Schedules the convolutions noted so far, whose gradients are complete after launch `after`. */
void gpu_learner_flush(struct gpu_learner *learner, int after);

/* Ends the step, whose backward pass ends with launch `after`, and frees the learner. */
void gpu_learner_finish(struct gpu_learner *learner, int after);

/* The optimiser alone, from the block NN_GRADIENT. The caller destroys it. */
struct gpu_schedule *gpu_update_schedule(const struct gpu_store *store);

/* The launch that makes the packed weights from NN_WEIGHTS or NN_AVERAGE. */
struct gpu_launch gpu_pack_launch(const struct gpu_store *store, enum nn_block block);

#endif
