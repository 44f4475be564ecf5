/* A task that runs as a group of ranks: how its worker starts and watches them, and their side.
 *
 * The ranks are `groundwork-rank worker --train WORK` under mpirun or srun, on the worker's host; a
 * group of one is plain `groundwork`, which needs no MPI. They read the task from the work folder
 * and report in lines on standard output. One dead rank ends its group and nothing else.
 */
#ifndef WORKERS_RUNTIME_RANKS_H
#define WORKERS_RUNTIME_RANKS_H

#include "workers/perception/group.h"
#include "workers/runtime/errand.h"

/* In the worker: runs the group to its end. A stop makes the ranks checkpoint, and the task is
 * returned; ranks that fall silent are killed. */
bool ranks_run(struct errand *errand, GError **error);

/* `task` is the body of the task's message, with the members of the errand's `places` added. */
typedef bool rank_function(const json_t *task, const char *work, const struct group *group,
                           GError **error);

/* In each rank: calls `function`, and reports how it ended. */
bool rank_main(const char *work, rank_function *function, GError **error);

/* In each rank, as train_request's on_progress with the group as its context. */
bool rank_report(void *group, double share, double loss);

#endif
