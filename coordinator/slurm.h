/* What a job asks of Slurm: the `slurm:` section of a job file (docs/cluster.md). */
#ifndef COORDINATOR_SLURM_H
#define COORDINATOR_SLURM_H

#include "base/settings.h"

/* An empty text leaves the choice to the cluster. */
struct slurm_request {
    const char *partition, *account, *time, *memory, *gpus, *listen;
    int nodes, cores, array, warning, requeues;
    const json_t *modules, *directives; /* arrays of strings, or NULL */
};

extern const struct setting slurm_settings[], slurm_lists[];

/* Fills *request from `given`, a flat object of both tables, which it then borrows. On failure
 * *culprit is the value at fault, or NULL. */
bool slurm_request_load(const json_t *given, struct slurm_request *request, const json_t **culprit,
                        GError **error);

#endif
