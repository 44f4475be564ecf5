/* The gates of a GRU cell. Two linear layers supply them, each as [reset, keep, candidate]. */
#ifndef WORKERS_NN_OPS_GRU_H
#define WORKERS_NN_OPS_GRU_H

#include "workers/nn/ops/team.h"

struct gru_gates {
    float reset, keep, candidate;
};

/* `x` and `h` point at one channel's reset gate. */
KERNEL struct gru_gates gru_gates(const nn_value *x, const nn_value *h, int channels)
{
    struct gru_gates gates;
    gates.reset = team_sigmoid((float)x[0] + (float)h[0]);
    gates.keep = team_sigmoid((float)x[channels] + (float)h[channels]);
    gates.candidate =
        2 * team_sigmoid(2 * ((float)x[2 * channels] + gates.reset * (float)h[2 * channels])) - 1;
    return gates;
}

KERNEL void gru_forward(const struct nn_call *call)
{
    int channels = call->in[2].shape.channels;
    const nn_value *x = call->in[0].values, *h = call->in[1].values, *state = call->in[2].values;
    nn_value *next = call->out[0].values;
    TEAM_FOR (run, nn_size(call->in[2].shape) / TEAM_LANES) {
        int first = run * TEAM_LANES, ahead = first / channels * 2 * channels;
        SIMD
        for (int i = first; i < first + TEAM_LANES; i++) {
            struct gru_gates gates = gru_gates(x + ahead + i, h + ahead + i, channels);
            next[i] =
                (nn_value)(gates.candidate + gates.keep * ((float)state[i] - gates.candidate));
        }
    }
}

KERNEL void gru_backward(const struct nn_call *call)
{
    int channels = call->in[2].shape.channels;
    const nn_value *x = call->in[0].values, *h = call->in[1].values, *state = call->in[2].values;
    const nn_value *d_next = call->out[0].gradient;
    nn_value *dx = call->in[0].gradient, *dh = call->in[1].gradient;
    nn_value *d_state = call->in[2].gradient;
    TEAM_FOR (run, nn_size(call->in[2].shape) / TEAM_LANES) {
        int first = run * TEAM_LANES, ahead = first / channels * 2 * channels;
        SIMD
        for (int i = first; i < first + TEAM_LANES; i++) {
            int reset = ahead + i, keep = reset + channels, candidate = keep + channels;
            struct gru_gates gates = gru_gates(x + reset, h + reset, channels);
            float d = (float)d_next[i];
            float d_candidate = d * (1 - gates.keep) * (1 - gates.candidate * gates.candidate);
            float d_keep = d * ((float)state[i] - gates.candidate) * gates.keep * (1 - gates.keep);
            float d_reset = d_candidate * (float)h[candidate] * gates.reset * (1 - gates.reset);
            value_add(dx + reset, d_reset);
            value_add(dh + reset, d_reset);
            value_add(dx + keep, d_keep);
            value_add(dh + keep, d_keep);
            value_add(dx + candidate, d_candidate);
            value_add(dh + candidate, d_candidate * gates.reset);
            value_add(d_state + i, d * gates.keep);
        }
    }
}

#endif
