/* One core's peak in single precision: nothing but independent fused multiply-adds on its widest
 * vectors. Prints GFLOP/s, or 0 on a processor that this file does not know. */
#include <math.h>
#include <stdio.h>
#include <time.h>

#ifdef __x86_64__
#include <immintrin.h>

enum { CHAINS = 12, TURNS = 2000000, ROUNDS = 20 };

static volatile float sink, factor = 0.5f;

/* Defines NAME, which returns the operations that it has done. */
#define BURST(name, features, vector, prefix)                                                      \
    __attribute__((target(features))) static double name(void)                                     \
    {                                                                                              \
        vector sums[CHAINS], half = prefix##_set1_ps(factor);                                      \
        for (int i = 0; i < CHAINS; i++)                                                           \
            sums[i] = prefix##_set1_ps(factor + (float)i);                                         \
        for (int turn = 0; turn < TURNS; turn++) {                                                 \
            _Pragma("GCC unroll 12") for (int i = 0; i < CHAINS; i++) sums[i] =                    \
                prefix##_fmadd_ps(sums[i], half, half);                                            \
        }                                                                                          \
        for (int i = 0; i < CHAINS; i++)                                                           \
            sink = sums[i][0];                                                                     \
        return 2.0 * TURNS * CHAINS * sizeof(vector) / sizeof(float);                              \
    }

BURST(burst_avx512, "avx512f", __m512, _mm512)
BURST(burst_avx2, "avx2,fma", __m256, _mm256)

static double peak(void)
{
    double best = 0;
    for (int round = 0; round < ROUNDS && __builtin_cpu_supports("fma"); round++) {
        clock_t started = clock();
        double flop = __builtin_cpu_supports("avx512f") ? burst_avx512() : burst_avx2();
        best = fmax(best, flop * CLOCKS_PER_SEC / (double)(clock() - started));
    }
    return best;
}
#else
static double peak(void)
{
    return 0;
}
#endif

int main(void)
{
    printf("%.1f\n", peak() / 1e9);
    return 0;
}
