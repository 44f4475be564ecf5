/* Arithmetic on as many rays at once as the instruction set being compiled for holds.
 *
 * Only exactly rounded operations are used, and a test of `any` lane may skip only work that would
 * change nothing. That is why every width gives the same bytes.
 */
#ifndef WORKERS_DATA_RENDER_KERNEL_LANES_H
#define WORKERS_DATA_RENDER_KERNEL_LANES_H

#include <stdbool.h>
#include <stdint.h>

#include "workers/data/render/vector.h"

#if defined(__AVX512DQ__)
#include <immintrin.h>
#define LANES 16
#define NATIVE(name) _mm512_##name##_ps
#elif defined(__AVX2__)
#include <immintrin.h>
#define LANES 8
#define NATIVE(name) _mm256_##name##_ps
#elif defined(__SSE__)
#include <xmmintrin.h>
#define LANES 4
#define NATIVE(name) _mm_##name##_ps
#else
#define LANES 4
#endif

#define LANE_INLINE static inline __attribute__((always_inline))

typedef float wide __attribute__((vector_size(4 * LANES)));
typedef int32_t whole __attribute__((vector_size(4 * LANES))); /* as a mask, -1 is true */

LANE_INLINE wide all(float value)
{
    return value - (wide){0};
}

LANE_INLINE whole choose_whole(whole mask, whole yes, whole no)
{
    return (yes & mask) | (no & ~mask);
}

LANE_INLINE wide choose(whole mask, wide yes, wide no)
{
    return (wide)choose_whole(mask, (whole)yes, (whole)no);
}

LANE_INLINE bool any(whole mask)
{
#if LANES == 16
    return _mm512_movepi32_mask((__m512i)mask);
#elif defined(NATIVE)
    return NATIVE(movemask)((wide)mask);
#else
    return mask[0] | mask[1] | mask[2] | mask[3];
#endif
}

LANE_INLINE wide root(wide a)
{
#ifdef NATIVE
    return NATIVE(sqrt)(a);
#else
    return (wide){sqrtf(a[0]), sqrtf(a[1]), sqrtf(a[2]), sqrtf(a[3])};
#endif
}

LANE_INLINE wide least(wide a, wide b)
{
#ifdef NATIVE
    return NATIVE(min)(a, b);
#else
    return choose(a < b, a, b);
#endif
}

LANE_INLINE wide most(wide a, wide b)
{
#ifdef NATIVE
    return NATIVE(max)(a, b);
#else
    return choose(a > b, a, b);
#endif
}

LANE_INLINE wide positive(wide a)
{
    return most(a, all(0));
}

LANE_INLINE wide magnitude(wide a)
{
    return (wide)((whole)a & INT32_MAX);
}

LANE_INLINE wide within(wide a, float low, float high)
{
    return least(most(a, all(low)), all(high));
}

/* Rises smoothly from 0 at -1 to 1 at 1. */
LANE_INLINE wide ease(wide a)
{
    a = within(a, -1, 1);
    return 0.5f + a * (0.75f - 0.25f * a * a);
}

/* A point, direction or colour for each lane. */
struct triple {
    wide x, y, z;
};

LANE_INLINE struct triple spread(struct vector a)
{
    return (struct triple){all(a.x), all(a.y), all(a.z)};
}

LANE_INLINE struct triple gray(wide level)
{
    return (struct triple){level, level, level};
}

LANE_INLINE struct triple plus(struct triple a, struct triple b)
{
    return (struct triple){a.x + b.x, a.y + b.y, a.z + b.z};
}

LANE_INLINE struct triple minus(struct triple a, struct triple b)
{
    return (struct triple){a.x - b.x, a.y - b.y, a.z - b.z};
}

LANE_INLINE struct triple product(struct triple a, struct triple b)
{
    return (struct triple){a.x * b.x, a.y * b.y, a.z * b.z};
}

LANE_INLINE struct triple times(struct triple a, wide factor)
{
    return product(a, gray(factor));
}

LANE_INLINE struct triple plus_times(struct triple a, struct triple b, wide factor)
{
    return plus(a, times(b, factor));
}

LANE_INLINE wide dot(struct triple a, struct triple b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

/* Added under roots and divisors that can be zero. */
#define TINY 1e-12f

LANE_INLINE struct triple unit(struct triple a)
{
    return times(a, 1 / root(dot(a, a) + TINY));
}

LANE_INLINE struct triple choose_triple(whole mask, struct triple yes, struct triple no)
{
    return (struct triple){choose(mask, yes.x, no.x), choose(mask, yes.y, no.y),
                           choose(mask, yes.z, no.z)};
}

#endif
