/* Turns a graph's operations into launches. The caller destroys each schedule. */
#ifndef WORKERS_NN_CUDA_PLAN_H
#define WORKERS_NN_CUDA_PLAN_H

#include "workers/nn/cuda/schedule.h"
#include "workers/nn/cuda/store.h"

/* A training step. When `updates` is false, it stops at the summed gradient. */
struct gpu_schedule *gpu_plan_training(const struct gpu_store *store, bool updates);

/* Inference with the packed average of the weights. */
struct gpu_schedule *gpu_plan_inference(const struct gpu_store *store);

#endif
