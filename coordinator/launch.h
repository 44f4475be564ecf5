/* Starting a crew of workers (`groundwork worker --join`) on each node: as a child process, as an
 * srun step, or through mpirun. Each node has its own launcher, so losing one spares the rest. */
#ifndef COORDINATOR_LAUNCH_H
#define COORDINATOR_LAUNCH_H

#include "base/error.h"

struct launch_options {
    const char *launcher; /* "local", "srun" or "mpirun"; NULL chooses from the surroundings */
    const char *hostfile; /* for mpirun */
    int workers;          /* on each node; negative for one a core; 0 launches nothing */
};

struct launch;

/* Decides what to start where, and starts nothing yet. */
struct launch *launch_plan(const struct launch_options *options, const char *folder,
                           GError **error);

/* Ends the launchers that are still running and waits for them. Accepts NULL. */
void launch_destroy(struct launch *launch);

typedef struct launch Launch;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Launch, launch_destroy)

/* Whether all the workers will be on this host. */
bool launch_is_local(const struct launch *launch);

/* How many workers are meant to come. */
int launch_capacity(const struct launch *launch);

/* The command line of one node's launcher (NULL-terminated, borrowed), or NULL past the last. */
char *const *launch_command(const struct launch *launch, size_t node);

/* Starts the launchers that are not running. One that keeps ending while `tasks_done` stands still
 * is given up; this fails once all have been. */
bool launch_tend(struct launch *launch, size_t tasks_done, GError **error);

#endif
