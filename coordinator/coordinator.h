/* The coordinator: lends a ledger's needed tasks to workers until each is done or given up.
 *
 * It is one thread that stays outside MPI, and it knows tasks only by their flags and costs.
 */
#ifndef COORDINATOR_COORDINATOR_H
#define COORDINATOR_COORDINATOR_H

#include "base/settings.h"
#include "coordinator/launch.h"
#include "coordinator/ledger.h"

/* How a run is carried out. None of this changes a result. */
struct run_options {
    int ranks, threads, tasks_per_gpu, attempts;
    double patience, task_minutes;
};

extern const struct setting run_settings[];

struct coordination {
    struct ledger *ledger; /* after ledger_begin */
    struct launch *launch;
    struct run_options options;
    const char *listen; /* an address or interface; NULL for what the launch needs */
    const char *build;  /* workers that name another are refused */
    const char *pixels; /* passed on to workers; may be NULL */
    double started;     /* by process_now: when the program began */
};

struct run_summary {
    size_t ran, reused, failed, blocked;
    int workers;     /* the most that were there at once */
    double seconds;  /* since `started` */
    double busy;     /* processor time of tasks and coordinator, over workers * seconds */
    double occupied; /* the same for the time during which workers held tasks */
    double own_cpu;  /* processor seconds that the coordinator spent on scheduling */
};

/* Returns true once every task has settled, even if some failed. After a stop signal
 * (process_catch_stops) the work is saved and the error is that of process_stopped. */
bool coordinator_run(const struct coordination *request, struct run_summary *summary,
                     GError **error);

#endif
