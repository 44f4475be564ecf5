#include "workers/reasoners/ilp/hunt.h"

#include <omp.h>

#define SOLO_MICROSECONDS 300
#define JOBS_BETWEEN_CHECKS 8
#define SHARES_PER_THREAD 64

void hunt_run(const struct hunt *hunt, uint32_t count, hunt_job *job, void *context)
{
    int64_t solo_end = g_get_monotonic_time() + SOLO_MICROSECONDS;
    uint32_t done = 0;
    while (done < count) {
        job(context, done++, hunt->testers[0]);
        if (hunt->threads > 1 && done % JOBS_BETWEEN_CHECKS == 1 &&
            g_get_monotonic_time() > solo_end)
            break;
    }
    if (done == count)
        return;
    uint32_t share = 1 + (count - done) / (hunt->threads * SHARES_PER_THREAD);
#pragma omp parallel for num_threads(hunt->threads) schedule(dynamic, share)
    for (uint32_t i = done; i < count; i++)
        job(context, i, hunt->testers[omp_get_thread_num()]);
}
