/* Layer normalisation (ops/norm.h) of rows that are whole vectors. Compilers make slow work of the
 * portable kernel's short sums. */
#include "workers/nn/ops/norm.h"
#include "workers/nn/cpu/simd/simd.h"

/* Each step is taken for this many rows before the next, so that their waits overlap. */
enum { ROWS = 16 };

static void normalise_rows(const float *x, float *y, float *scales, int rows, int channels)
{
    float means[ROWS], share = 1 / (float)channels;
    for (int row = 0; row < rows; row++)
        means[row] = vector_total(x + row * channels, channels) * share;
    for (int row = 0; row < rows; row++) {
        vector squares = {0};
        for (int c = 0; c < channels; c += LANES) {
            vector centred = vector_load(x + row * channels + c) - means[row];
            squares += centred * centred;
        }
        scales[row] = vector_sum(squares) * share + NORM_EPSILON;
    }
    for (int row = 0; row < rows; row++)
        scales[row] = 1 / sqrtf(scales[row]);
    for (int row = 0; row < rows; row++)
        for (int at = row * channels; at < (row + 1) * channels; at += LANES)
            vector_store(y + at, (vector_load(x + at) - means[row]) * scales[row]);
}

void simd_norm_forward(const struct nn_call *call)
{
    int channels = call->in[0].shape.channels, rows = nn_rows(call->in[0].shape);
    for (int row = 0; row < rows; row += ROWS)
        normalise_rows(call->in[0].values + row * channels, call->out[0].values + row * channels,
                       call->out[1].exact + row, MIN(ROWS, rows - row), channels);
}

void simd_norm_backward(const struct nn_call *call)
{
    int channels = call->in[0].shape.channels, rows = nn_rows(call->in[0].shape);
    float share = 1 / (float)channels;
    for (int row = 0; row < rows; row++) {
        const float *y = call->out[0].values + row * channels;
        const float *dy = call->out[0].gradient + row * channels;
        float *dx = call->in[0].gradient + row * channels, scale = call->out[1].exact[row];
        float mean = vector_total(dy, channels) * share,
              along = vector_dot(dy, y, channels) * share;
        for (int c = 0; c < channels; c += LANES)
            vector_add(dx + c, scale * (vector_load(dy + c) - mean - along * vector_load(y + c)));
    }
}
