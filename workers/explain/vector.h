/* The inner loops of the small models here. Sums run in a fixed order, so results are the same on
 * every processor. */
#ifndef WORKERS_EXPLAIN_VECTOR_H
#define WORKERS_EXPLAIN_VECTOR_H

#include <math.h>
#include <stddef.h>

/* Returns [rows][width] zeros, for the caller to g_free. */
float *vector_create(size_t rows, size_t width);

float vector_dot(const float *a, const float *b, size_t count);

/* to += scale * from */
void vector_add(float *restrict to, float scale, const float *restrict from, size_t count);

/* to = a * b, for each place */
void vector_multiply(float *restrict to, const float *a, const float *b, size_t count);

/* The place of the first largest value. */
int vector_largest(const float *values, int count);

/* Turns scores into probabilities, in place. */
void vector_softmax(float *values, int count);

static inline float sigmoid(float logit)
{
    return 1 / (1 + expf(-logit));
}

#endif
