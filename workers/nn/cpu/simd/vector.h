/* Vectors of LANES floats. The build compiles this folder once for each instruction set, with
 * LANES and the set's name, ISA, defined. */
#ifndef WORKERS_NN_CPU_SIMD_VECTOR_H
#define WORKERS_NN_CPU_SIMD_VECTOR_H

#include <stdint.h>
#include <string.h>

#if LANES > 4
#include <immintrin.h>
#endif

/* For functions that must be specialised to their constant arguments, and their loops. */
#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")

typedef float vector __attribute__((vector_size(4 * LANES), aligned(4)));
typedef int32_t int_vector __attribute__((vector_size(4 * LANES), aligned(4)));

INLINE int_vector vector_lanes(void)
{
    static const int32_t lanes[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return *(const int_vector *)lanes;
}

INLINE vector vector_load(const float *from)
{
    return *(const vector *)from;
}

INLINE void vector_store(float *to, vector value)
{
    *(vector *)to = value;
}

INLINE void vector_add(float *to, vector value)
{
    vector_store(to, vector_load(to) + value);
}

INLINE float vector_sum(vector value)
{
#if LANES == 16
    return _mm512_reduce_add_ps(value);
#else
#if LANES == 8
    __m128 half = _mm256_castps256_ps128(value) + _mm256_extractf128_ps(value, 1);
#else
    vector half = value;
#endif
    return (half[0] + half[2]) + (half[1] + half[3]);
#endif
}

INLINE float vector_total(const float *values, int count)
{
    vector sum = {0};
    int i = 0;
    for (; i + LANES <= count; i += LANES)
        sum += vector_load(values + i);
    if (i < count)
        sum += (vector)((int_vector)vector_load(values + i) & (vector_lanes() < count - i));
    return vector_sum(sum);
}

/* `count` is a multiple of LANES. */
INLINE float vector_dot(const float *a, const float *b, int count)
{
    vector sum = vector_load(a) * vector_load(b);
    for (int i = LANES; i < count; i += LANES)
        sum += vector_load(a + i) * vector_load(b + i);
    return vector_sum(sum);
}

/* Stores the first `count` lanes, or all of them if it is more. */
INLINE void vector_store_first(float *to, vector value, int count)
{
    if (__builtin_expect(count >= LANES, 1)) {
        vector_store(to, value);
        return;
    }
#if LANES == 16
    _mm512_mask_storeu_ps(to, (__mmask16)((1u << count) - 1), value);
#elif LANES == 8
    _mm256_maskstore_ps(to, (__m256i)(vector_lanes() < count), value);
#else
    for (int lane = 0; lane < count; lane++)
        to[lane] = value[lane];
#endif
}

INLINE vector vector_load_bytes(const uint8_t *from)
{
#if LANES == 16
    return _mm512_cvtepi32_ps(_mm512_cvtepu8_epi32(_mm_loadu_si128((const __m128i *)from)));
#elif LANES == 8
    return _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)from)));
#else
    return (vector){from[0], from[1], from[2], from[3]};
#endif
}

/* Adds the first `count` lanes, or all of them if it is more. */
INLINE void vector_add_to_doubles(double *sums, vector value, int count)
{
    typedef double doubles __attribute__((vector_size(8 * LANES), aligned(8)));
    if (__builtin_expect(count >= LANES, 1))
        *(doubles *)sums += __builtin_convertvector(value, doubles);
    else
        for (int lane = 0; lane < count; lane++)
            sums[lane] += value[lane];
}

/* Alternate lanes of `a` and `b`, from their first halves or from their second. */
INLINE vector vector_interleave(vector a, vector b, const int half)
{
#ifdef __clang__
    vector mixed;
    for (int lane = 0; lane < LANES; lane++)
        mixed[lane] = (lane % 2 ? b : a)[(half * LANES + lane) / 2];
    return mixed;
#else
    int_vector lane = vector_lanes();
    return __builtin_shuffle(a, b, ((half * LANES + lane) >> 1) + (lane & 1) * LANES);
#endif
}

/* Transposes a square by interleaving its upper and lower rows, once for each bit of LANES. */
INLINE void vector_transpose(const float *from, size_t from_pitch, float *to, size_t to_pitch)
{
    vector rows[LANES], mixed[LANES];
    UNROLLED
    for (int i = 0; i < LANES; i++)
        rows[i] = vector_load(from + i * from_pitch);
    UNROLLED
    for (int bit = 1; bit < LANES; bit *= 2) {
        UNROLLED
        for (int i = 0; i < LANES; i++)
            mixed[i] = vector_interleave(rows[i / 2], rows[(i + LANES) / 2], i % 2);
        UNROLLED
        for (int i = 0; i < LANES; i++)
            rows[i] = mixed[i];
    }
    UNROLLED
    for (int i = 0; i < LANES; i++)
        vector_store(to + i * to_pitch, rows[i]);
}

/* `value` where `gate` is positive, and zero elsewhere. */
INLINE vector vector_gate(vector value, vector gate)
{
    return (vector)((int_vector)value & (gate > 0));
}

/* NaN stays NaN, so that a diverged network is noticed. */
INLINE vector vector_at_least(vector value, vector floor)
{
#if LANES == 16
    return _mm512_max_ps(floor, value);
#elif LANES == 8
    return _mm256_max_ps(floor, value);
#else
    int_vector below = value < floor;
    return (vector)(((int_vector)value & ~below) | ((int_vector)floor & below));
#endif
}

INLINE vector vector_relu(vector value)
{
    return vector_at_least(value, (vector){0});
}

/* All ones or all zeros: whether to keep a whole vector. */
#if LANES == 16
typedef __mmask16 vector_mask;
#else
typedef int32_t vector_mask;
#endif

INLINE vector vector_load_masked(const float *from, vector_mask mask)
{
#if LANES == 16
    return _mm512_maskz_loadu_ps(mask, from);
#else
    return (vector)((int_vector)vector_load(from) & mask);
#endif
}

#endif
