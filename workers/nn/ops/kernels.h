/* Runs the kernel of any operation but convolution. A team that runs several in a row must call
 * team_sync between them. */
#ifndef WORKERS_NN_OPS_KERNELS_H
#define WORKERS_NN_OPS_KERNELS_H

#include "workers/nn/ops/attend.h"
#include "workers/nn/ops/carry.h"
#include "workers/nn/ops/decode.h"
#include "workers/nn/ops/gru.h"
#include "workers/nn/ops/heat_loss.h"
#include "workers/nn/ops/latent.h"
#include "workers/nn/ops/norm.h"
#include "workers/nn/ops/pick.h"
#include "workers/nn/ops/pool.h"
#include "workers/nn/ops/set_loss.h"
#include "workers/nn/ops/source.h"
#include "workers/nn/ops/tokens.h"

KERNEL void kernel_none(const struct nn_call *call)
{
    (void)call;
}

/* X(kind, forward, backward) */
#define NN_KERNELS(X)                                                                              \
    X(NN_VIEW, view_forward, kernel_none)                                                          \
    X(NN_GRID, grid_forward, kernel_none)                                                          \
    X(NN_NOISE, noise_forward, kernel_none)                                                        \
    X(NN_NORM, norm_forward, norm_backward)                                                        \
    X(NN_MAX_POOL, max_pool_forward, kernel_none)                                                  \
    X(NN_SUMMARY, summary_forward, kernel_none)                                                    \
    X(NN_TOKENS, tokens_forward, kernel_none)                                                      \
    X(NN_MIX, mix_forward, kernel_none)                                                            \
    X(NN_GELU, gelu_forward, kernel_none)                                                          \
    X(NN_PICK, pick_forward, pick_backward)                                                        \
    X(NN_ATTEND, attend_forward, attend_backward)                                                  \
    X(NN_GRU, gru_forward, gru_backward)                                                           \
    X(NN_SAMPLE, latent_forward, latent_backward)                                                  \
    X(NN_BROADCAST, broadcast_forward, broadcast_backward)                                         \
    X(NN_HEAT_LOSS, heat_loss, kernel_none)                                                        \
    X(NN_WHOLE_LOSS, whole_loss, kernel_none)                                                      \
    X(NN_STORED, stored_forward, kernel_none)                                                      \
    X(NN_MEAN, mean_forward, mean_backward)                                                        \
    X(NN_FREEZE, freeze_forward, kernel_none)                                                      \
    X(NN_SET_LOSS, set_loss, kernel_none)                                                          \
    X(NN_IMAGE_LOSS, image_loss, kernel_none)

KERNEL void kernel_run(const struct nn_call *call, bool backward)
{
    switch (call->op->kind) {
#define RUN(kind, forward_kernel, backward_kernel)                                                 \
    case kind:                                                                                     \
        backward ? backward_kernel(call) : forward_kernel(call);                                   \
        break;
        NN_KERNELS(RUN)
#undef RUN
    default:
        break;
    }
}

#endif
