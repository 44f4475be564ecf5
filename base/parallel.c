#include "base/parallel.h"

#include <omp.h>
#include <stdatomic.h>

#include "base/progress.h"

bool parallel_each(size_t count, int threads, const char *label, parallel_step *step, void *context,
                   GError **error)
{
    struct progress progress = progress_start(label);
    atomic_size_t next = 0, end = count;
    GError *first = NULL;
#pragma omp parallel num_threads(MAX(threads, 1))
    for (size_t item; (item = next++) < end;) {
        g_autoptr(GError) fault = NULL;
        if (!step(context, item, &fault)) {
#pragma omp critical(parallel_each)
            if (item < end) {
                end = item;
                g_clear_error(&first);
                first = g_steal_pointer(&fault);
            }
        } else if (label && omp_get_thread_num() == 0) {
            progress_update(&progress, (double)item / (double)count, NULL);
        }
    }
    if (progress.shown != progress.started)
        progress_clear(&progress);
    if (first)
        g_propagate_error(error, first);
    return !first;
}
