/* IEEE half-precision numbers, as bit patterns. Also compiles as CUDA device code. */
#ifndef WORKERS_NN_HALF_H
#define WORKERS_NN_HALF_H

#include <string.h>

#include "base/rng.h"

typedef uint16_t nn_half;

#define NN_HALF_MAX 65504.0f

/* Exact for finite numbers, even while the processor flushes denormals. */
PORTABLE float nn_from_half(nn_half half)
{
    uint32_t magnitude = half & 0x7fff, bits = (magnitude << 13) + ((127 - 15) << 23);
    float normal;
    memcpy(&normal, &bits, sizeof normal);
    float value = magnitude < 0x400 ? (float)magnitude * (1.0f / (1 << 24)) : normal;
    return half & 0x8000 ? -value : value;
}

/* Rounds to the nearest finite number, ties to even. */
PORTABLE nn_half nn_to_half(float value)
{
    float magnitude = fabsf(value) < NN_HALF_MAX ? fabsf(value) : NN_HALF_MAX;
    /* Numbers from one half upwards are spaced like the smallest halves, so the sum rounds. */
    float tiny = magnitude + 0.5f;
    uint32_t bits, tiny_bits;
    memcpy(&bits, &magnitude, sizeof bits);
    memcpy(&tiny_bits, &tiny, sizeof tiny_bits);
    uint32_t normal = (bits - ((127 - 15) << 23) + 0xfff + (bits >> 13 & 1)) >> 13;
    uint32_t half = magnitude < 1.0f / (1 << 14) ? tiny_bits - (126u << 23) : normal;
    return (nn_half)(half | (value < 0 ? 0x8000 : 0));
}

#endif
