/* The dialect in which every kernel but convolution is written, once for all back ends.
 *
 * A kernel handles one image with a team: a single thread on the CPU, a thread block on a GPU.
 * Every member runs the kernel from top to bottom, and TEAM_FOR shares out a loop. A kernel adds
 * to its inputs' gradients and never overwrites them. A loss does so during the forward pass.
 */
#ifndef WORKERS_NN_OPS_TEAM_H
#define WORKERS_NN_OPS_TEAM_H

#include "workers/nn/graph.h"
#include "workers/nn/sample.h"

#ifdef __CUDACC__
#include "workers/nn/cuda/team.cuh"
#else
#include <string.h>

#include "base/assignment.h"

/* An activation or its gradient. It converts to and from float by a cast, and that is all. */
typedef float nn_value;

#define KERNEL static inline
#define TEAM_SHARED /* marks a local variable that the whole team shares */
#define TEAM_FOR(i, count) for (int i = 0; i < (count); i++) // NOLINT(bugprone-macro-parentheses)

/* Marks a loop whose iterations are independent, but for the sums named. */
#define TEAM_PRAGMA(text) _Pragma(#text)
#define SIMD TEAM_PRAGMA(omp simd)
#define SIMD_SUM(...) TEAM_PRAGMA(omp simd reduction(+ : __VA_ARGS__))

/* The consecutive channels that one member takes at a time. Slot widths are multiples of 16. */
enum { TEAM_LANES = 16 };

KERNEL bool team_leads(void)
{
    return true;
}

KERNEL void team_sync(void)
{
}

/* These two give every member the result, and also act as team_sync. */
KERNEL float team_sum(float value)
{
    return value;
}

/* The index that came with the largest value; the lowest such index on a tie. */
KERNEL int team_argmax(float value, int index)
{
    (void)value;
    return index;
}

/* Fills in work->row_of, which may be read after team_sync. */
KERNEL void team_assign(const float *cost, int rows, int columns, struct assignment *work)
{
    assignment_solve(cost, rows, columns, work);
}

/* expf, to a few units in the last place, in a form that compilers vectorise. */
KERNEL float team_exp(float x)
{
    x = x < -80.0f ? -80.0f : x;
    x = x > 80.0f ? 80.0f : x;
    /* Adding 1.5 * 2^23 rounds to a whole number and leaves it in the low bits. */
    float shifted = x * 1.44269504f + 12582912.0f, whole = shifted - 12582912.0f;
    float r = x - whole * 0.693359375f + whole * 2.12194440e-4f;
    float series = 1 / 24.0f + r * (1 / 120.0f + r * (1 / 720.0f));
    series = 1 + r * (1 + r * (0.5f + r * (1 / 6.0f + r * series)));
    uint32_t bits;
    memcpy(&bits, &shifted, sizeof bits);
    bits = (bits + 127) << 23;
    float power;
    memcpy(&power, &bits, sizeof power);
    return series * power;
}
#endif

/* One image's part of a tensor. All NULL for an absent one. */
struct nn_port {
    struct nn_shape shape;
    union {
        nn_value *values;
        float *exact;
    };
    nn_value *gradient; /* NULL when the tensor has none */
};

/* A kernel's arguments. In inference, `targets`, `losses` and the gradients are not touched. */
struct nn_call {
    const struct nn_op *op;
    const struct nn_heads *heads;
    struct nn_port in[NN_PORTS], out[NN_PORTS];
    const struct nn_sample *sample;
    const uint8_t *rgb; /* the sample's stored image */
    const float *targets;
    float *losses; /* [NN_LOSS_COUNT] of this image, added to by the team's leader */
    bool training;
};

KERNEL void value_add(nn_value *sum, float term)
{
    *sum = (nn_value)((float)*sum + term);
}

KERNEL float value_dot(const nn_value *a, const nn_value *b, int count)
{
    float sum = 0;
    SIMD_SUM(sum)
    for (int i = 0; i < count; i++)
        sum += (float)a[i] * (float)b[i];
    return sum;
}

KERNEL float team_sigmoid(float x)
{
    return 1 / (1 + team_exp(-x));
}

/* Binary cross-entropy of a logit. */
KERNEL float team_logistic_loss(float logit, float target)
{
    return (logit > 0 ? logit : 0) - target * logit + logf(1 + team_exp(-fabsf(logit)));
}

/* Records the team's sum of `part` as a term of the loss. Acts as team_sync. */
KERNEL void team_add_loss(const struct nn_call *call, enum nn_loss term, float part, float weight)
{
    float sum = team_sum(part) * call->sample->weight;
    if (team_leads()) {
        call->losses[term] += sum;
        call->losses[NN_LOSS_TOTAL] += weight * sum;
    }
}

#endif
