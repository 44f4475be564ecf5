/* A crew: the workers of one host, and the process that replaces those that die or hang. */
#ifndef WORKERS_RUNTIME_CREW_H
#define WORKERS_RUNTIME_CREW_H

#include "base/error.h"

struct crew_options {
    const char *folder;
    int workers;
    double wait;   /* seconds to wait for a coordinator to appear, or to come back */
    bool srun;     /* start training groups as Slurm steps */
    bool launched; /* by the coordinator, which reports a stop itself */
};

/* Returns true when the run has finished. After a stop the error is that of process_stopped. */
bool crew_run(const struct crew_options *options, GError **error);

#endif
