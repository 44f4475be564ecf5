#include "workers/explain/vector.h"

#include <glib.h>

#include "base/wide.h"

enum { LANES = 16 };

float *vector_create(size_t rows, size_t width)
{
    return g_malloc0_n(rows, width * sizeof(float));
}

WIDE float vector_dot(const float *a, const float *b, size_t count)
{
    float lanes[LANES] = {0}, sum = 0;
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        for (int lane = 0; lane < LANES; lane++)
            lanes[lane] += a[i + lane] * b[i + lane];
    for (; i < count; i++)
        sum += a[i] * b[i];
    for (int lane = 0; lane < LANES; lane++)
        sum += lanes[lane];
    return sum;
}

WIDE void vector_add(float *restrict to, float scale, const float *restrict from, size_t count)
{
    for (size_t i = 0; i < count; i++)
        to[i] += scale * from[i];
}

WIDE void vector_multiply(float *restrict to, const float *a, const float *b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        to[i] = a[i] * b[i];
}

int vector_largest(const float *values, int count)
{
    int largest = 0;
    for (int i = 1; i < count; i++)
        if (values[i] > values[largest])
            largest = i;
    return largest;
}

void vector_softmax(float *values, int count)
{
    float top = values[vector_largest(values, count)], sum = 0;
    for (int i = 0; i < count; i++)
        sum += values[i] = expf(values[i] - top);
    for (int i = 0; i < count; i++)
        values[i] /= sum;
}
