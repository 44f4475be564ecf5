/* One worker: a process that stands for one core and carries out one task after another. */
#ifndef WORKERS_RUNTIME_WORKER_H
#define WORKERS_RUNTIME_WORKER_H

#include "base/error.h"

/* Where a worker stands in its crew. */
struct seat {
    const char *folder; /* of the run */
    const char *crew;   /* a name that no other crew has */
    int index, workers;
    int gpus;        /* of the whole crew */
    const char *gpu; /* this worker's, or NULL */
    bool srun;
};

/* Works until the run has finished, with standard output and error going to the worker's log.
 * Some endings exit the process directly (workers/runtime/link.h). */
bool worker_run(const struct seat *seat, GError **error);

#endif
