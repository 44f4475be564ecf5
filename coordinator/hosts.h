/* The nodes that a run may use, as Slurm or a host file lists them. */
#ifndef COORDINATOR_HOSTS_H
#define COORDINATOR_HOSTS_H

#include "base/error.h"

enum { HOSTS_MAX = 4096, HOSTS_MAX_CORES = 4096 };

struct host {
    char name[256]; /* empty under Slurm, which knows nodes by their place in the allocation */
    int cores;      /* 0 when the host must count them itself */
};

/* Each returns a new array of struct host, never an empty one. */

/* `cpus_per_node` is the value of SLURM_JOB_CPUS_PER_NODE, such as "72(x2),36"; may be NULL. */
GArray *hosts_from_slurm(const char *cpus_per_node, GError **error);

/* Lines are "NAME" or "NAME slots=N". A name that is repeated, as PBS does, has a core a line. */
GArray *hosts_from_file(const char *path, GError **error);

#endif
