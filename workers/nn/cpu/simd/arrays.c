/* Single sweeps over arrays. */
#include "workers/nn/cpu/simd/simd.h"

void simd_drain(float *terms, double *sums, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sums[i] += terms[i];
    memset(terms, 0, count * sizeof *terms);
}

void simd_merge(double *terms, double *sums, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sums[i] += terms[i];
    memset(terms, 0, count * sizeof *terms);
}

void simd_round(double *sums, float *totals, size_t count)
{
    for (size_t i = 0; i < count; i++)
        totals[i] = (float)sums[i];
    memset(sums, 0, count * sizeof *sums);
}

void simd_transpose(const float *from, float *to, int rows, int columns)
{
    size_t height = rows, width = columns;
    bool whole = height % LANES == 0 && width % LANES == 0;
    for (size_t row = 0; row < height; row += whole ? LANES : 1)
        for (size_t column = 0; column < width; column += whole ? LANES : 1)
            if (whole)
                vector_transpose(from + row * width + column, width, to + column * height + row,
                                 height);
            else
                to[column * height + row] = from[row * width + column];
}

static void settle_block(const struct cpu_conv *conv, size_t first, size_t count)
{
    size_t channels = conv->out.channels, end = (first + count) * channels;
    const float *y = conv->settings.relu ? conv->y : NULL;
    float *dy = conv->dy, *d_residual = conv->d_residual;
    bool adds = conv->settings.adds_to_residual;
    for (size_t c = 0; c < channels; c += LANES) {
        int lanes = (int)(channels - c);
        vector sum = {0};
        for (size_t at = first * channels + c; at < end; at += channels) {
            vector d = vector_load(dy + at);
            if (y)
                vector_store_first(dy + at, d = vector_gate(d, vector_load(y + at)), lanes);
            if (d_residual)
                vector_store_first(d_residual + at, adds ? d + vector_load(d_residual + at) : d,
                                   lanes);
            sum += d;
        }
        vector_store_first(conv->d_bias + c, vector_load(conv->d_bias + c) + sum, lanes);
    }
}

void simd_settle(const struct cpu_conv *conv, int first, int count)
{
    enum { ROWS = 16 }; /* so few that memory is swept nearly in order */
    for (int row = 0; row < count; row += ROWS)
        settle_block(conv, first + row, MIN(ROWS, count - row));
}
