/* Operations that only carry values along: stored features, a mean over rows, and a copy that no
 * gradient passes. */
#ifndef WORKERS_NN_OPS_CARRY_H
#define WORKERS_NN_OPS_CARRY_H

#include "workers/nn/half.h"
#include "workers/nn/ops/team.h"

/* Dropout stands in for augmentation, which stored features cannot have. */
KERNEL void stored_forward(const struct nn_call *call)
{
    const nn_half *stored = (const nn_half *)call->rgb + call->op->stored.first;
    float dropout = call->training ? call->op->stored.dropout : 0, gain = 1 / (1 - dropout);
    uint32_t least = (uint32_t)(dropout * 4294967296.0f);
    uint32_t key = (uint32_t)call->sample->key + (uint32_t)call->op->stored.first;
    nn_value *out = call->out[0].values;
    int count = nn_size(call->out[0].shape);
    SIMD
    TEAM_FOR (i, count) {
        uint32_t bits = (key + (uint32_t)i) * 0x9e3779b1u;
        bits = (bits ^ (bits >> 15)) * 0x85ebca6bu;
        bits = (bits ^ (bits >> 13)) * 0xc2b2ae35u;
        out[i] = (nn_value)(bits >= least ? gain * nn_from_half(stored[i]) : 0);
    }
}

KERNEL void mean_forward(const struct nn_call *call)
{
    int rows = nn_rows(call->in[0].shape), channels = call->in[0].shape.channels;
    TEAM_FOR (run, channels / TEAM_LANES) {
        float sums[TEAM_LANES] = {0};
        for (int row = 0; row < rows; row++) {
            SIMD
            for (int c = 0; c < TEAM_LANES; c++)
                sums[c] += (float)call->in[0].values[row * channels + run * TEAM_LANES + c];
        }
        for (int c = 0; c < TEAM_LANES; c++)
            call->out[0].values[run * TEAM_LANES + c] = (nn_value)(sums[c] / (float)rows);
    }
}

KERNEL void mean_backward(const struct nn_call *call)
{
    int rows = nn_rows(call->in[0].shape), channels = call->in[0].shape.channels;
    TEAM_FOR (row, call->in[0].gradient ? rows : 0) {
        SIMD
        for (int c = 0; c < channels; c++)
            value_add(call->in[0].gradient + row * channels + c,
                      (float)call->out[0].gradient[c] / (float)rows);
    }
}

KERNEL void freeze_forward(const struct nn_call *call)
{
    TEAM_FOR (i, nn_size(call->out[0].shape))
        call->out[0].values[i] = call->in[0].values[i];
}

#endif
