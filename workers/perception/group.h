/* What training needs from a group of ranks. Only the program `groundwork-rank` links MPI, and it
 * supplies this table (workers/perception/mpi/). Every function is collective. */
#ifndef WORKERS_PERCEPTION_GROUP_H
#define WORKERS_PERCEPTION_GROUP_H

#include <stddef.h>

struct group {
    int rank, size;
    int local_rank; /* among the ranks on this host */
    /* Starts summing `values` over the ranks, in place. They are ready after sum_finish. */
    void (*sum_start)(double *values, size_t count);
    /* Lets sums that have started make progress. Not collective. */
    void (*sum_poll)(void);
    void (*sum_finish)(void);
};

#endif
