#include "workers/nn/cpu/isa.h"

#include "workers/nn/cpu/blas.h"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

enum { MOST_SETS = 3 };

/* Lists the sets that this processor has, best first. */
static int usable_sets(const struct cpu_isa *sets[MOST_SETS])
{
    int count = 0;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq"))
        sets[count++] = &cpu_isa_avx512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        sets[count++] = &cpu_isa_avx2;
#endif
    sets[count++] = &cpu_isa_baseline;
    return count;
}

const struct cpu_isa *cpu_isa_choose(GError **error)
{
    const struct cpu_isa *sets[MOST_SETS];
    const char *names[MOST_SETS + 1] = {0}, *wanted = g_getenv(CPU_ISA_VARIABLE);
    for (int i = 0, count = usable_sets(sets); i < count; i++) {
        names[i] = sets[i]->name;
        if (!wanted || !*wanted || g_ascii_strcasecmp(wanted, names[i]) == 0)
            return !sets[i]->uses_blas || blas_load(error) ? sets[i] : NULL;
    }
    g_autofree char *choices = g_strjoinv(", ", (char **)names);
    error_input(error, CPU_ISA_VARIABLE ": this processor has no instruction set '%s'; it has %s",
                wanted, choices);
    return NULL;
}

uint64_t cpu_flush_denormals(void)
{
    uint64_t mode = 0, flushing = 0;
#if defined(__x86_64__)
    mode = _mm_getcsr();
    flushing = 1 << 15 | 1 << 6; /* in results, and in operands */
#elif defined(__aarch64__)
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    flushing = 1 << 24;
#endif
    cpu_restore_denormals(mode | flushing);
    return mode;
}

void cpu_restore_denormals(uint64_t mode)
{
#if defined(__x86_64__)
    _mm_setcsr((unsigned)mode);
#elif defined(__aarch64__)
    __asm__ volatile("msr fpcr, %0" : : "r"(mode));
#else
    (void)mode;
#endif
}
