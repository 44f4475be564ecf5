/* Layer normalisation of each row. It has no gain or bias, which the next layer supplies. */
#ifndef WORKERS_NN_OPS_NORM_H
#define WORKERS_NN_OPS_NORM_H

#include "workers/nn/ops/team.h"

#define NORM_EPSILON 1e-5f

KERNEL void norm_forward(const struct nn_call *call)
{
    int channels = call->in[0].shape.channels;
    TEAM_FOR (row, nn_rows(call->in[0].shape)) {
        const nn_value *x = call->in[0].values + row * channels;
        nn_value *y = call->out[0].values + row * channels;
        float mean = 0, squares = 0;
        SIMD_SUM(mean)
        for (int c = 0; c < channels; c++)
            mean += (float)x[c];
        mean /= (float)channels;
        SIMD_SUM(squares)
        for (int c = 0; c < channels; c++)
            squares += ((float)x[c] - mean) * ((float)x[c] - mean);
        float scale = 1 / sqrtf(squares / (float)channels + NORM_EPSILON);
        call->out[1].exact[row] = scale;
        SIMD
        for (int c = 0; c < channels; c++)
            y[c] = (nn_value)(((float)x[c] - mean) * scale);
    }
}

KERNEL void norm_backward(const struct nn_call *call)
{
    int channels = call->in[0].shape.channels;
    TEAM_FOR (row, nn_rows(call->in[0].shape)) {
        const nn_value *y = call->out[0].values + row * channels;
        const nn_value *dy = call->out[0].gradient + row * channels;
        nn_value *dx = call->in[0].gradient + row * channels;
        float mean = 0, along = 0, scale = call->out[1].exact[row];
        SIMD_SUM(mean, along)
        for (int c = 0; c < channels; c++) {
            mean += (float)dy[c];
            along += (float)dy[c] * (float)y[c];
        }
        mean /= (float)channels;
        along /= (float)channels;
        SIMD
        for (int c = 0; c < channels; c++)
            value_add(dx + c, scale * ((float)dy[c] - mean - along * (float)y[c]));
    }
}

#endif
