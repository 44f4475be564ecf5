/* Keyed random streams (SplitMix64).
 *
 * A stream is a pure function of its key, such as (seed, step, sample), so results depend neither
 * on the order of the work nor on who does it. The functions also compile as CUDA device code.
 */
#ifndef BASE_RNG_H
#define BASE_RNG_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __CUDACC__
#define PORTABLE static inline __host__ __device__
#else
#define PORTABLE static inline
#endif

struct rng {
    uint64_t state;
};

PORTABLE uint64_t rng_next(struct rng *rng)
{
    uint64_t bits = rng->state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

PORTABLE struct rng rng_keyed(uint64_t seed, uint64_t major, uint64_t minor)
{
    struct rng rng = {seed};
    rng.state = rng_next(&rng) ^ major;
    rng.state = rng_next(&rng) ^ minor;
    rng.state = rng_next(&rng);
    return rng;
}

/* Uniform in [0, bound). */
PORTABLE uint32_t rng_below(struct rng *rng, uint32_t bound)
{
    return (uint32_t)((rng_next(rng) >> 32) * bound >> 32);
}

/* Uniform in [0, 1). */
PORTABLE float rng_uniform(struct rng *rng)
{
    return (float)(rng_next(rng) >> 40) * (1.0f / 16777216.0f);
}

PORTABLE float rng_between(struct rng *rng, float low, float high)
{
    return low + (high - low) * rng_uniform(rng);
}

/* Standard normal. */
PORTABLE float rng_normal(struct rng *rng)
{
    float radius = sqrtf(-2.0f * logf(1.0f - rng_uniform(rng)));
    return radius * cosf(6.2831853f * rng_uniform(rng));
}

PORTABLE void rng_shuffle(struct rng *rng, uint32_t *items, size_t count)
{
    for (size_t i = count; i > 1; i--) {
        uint32_t j = rng_below(rng, (uint32_t)i), moved = items[j];
        items[j] = items[i - 1];
        items[i - 1] = moved;
    }
}

#endif
