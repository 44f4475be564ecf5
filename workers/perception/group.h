/* The group of ranks that trains one model. Only the program `groundwork-rank` links MPI: it is
 * `groundwork` with another definition of group_current (workers/perception/mpi/). */
#ifndef WORKERS_PERCEPTION_GROUP_H
#define WORKERS_PERCEPTION_GROUP_H

#include "workers/nn/engine.h"

struct group {
    int rank, size;
    int local_rank, local_size; /* among the ranks on this host */
    struct nn_reducer reducer;
};

/* This process's group, or NULL in plain `groundwork`. The first call is collective. */
const struct group *group_current(void);

/* Sums `values` over the ranks, in place. Collective; `group` may be NULL. */
static inline void group_sum(const struct group *group, double *values, size_t count)
{
    if (group) {
        group->reducer.start(values, count);
        group->reducer.finish();
    }
}

#endif
