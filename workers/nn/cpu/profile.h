/* Time by operation, for those who tune a network or its kernels. */
#ifndef WORKERS_NN_CPU_PROFILE_H
#define WORKERS_NN_CPU_PROFILE_H

#include "workers/nn/graph.h"

/* When this variable is set, an engine prints its profile to standard error as it is destroyed. */
#define CPU_PROFILE_VARIABLE "GROUNDWORK_PROFILE"

enum cpu_phase { CPU_FORWARD, CPU_BACKWARD, CPU_INFERENCE, CPU_PHASES };

/* Work outside the operations. It is charged as if to further operations. */
enum { CPU_COLLECT = NN_MAX_OPS, CPU_OPTIMISE, CPU_PREPARE, CPU_EXCHANGE, CPU_ACCOUNTS };

/* One thread's processor time. */
struct cpu_profile {
    bool enabled;
    double mark, seconds[CPU_ACCOUNTS][CPU_PHASES];
    size_t images[CPU_PHASES];
};

void cpu_profile_mark(struct cpu_profile *profile);

/* Charges the time since the last mark or charge. */
void cpu_profile_charge(struct cpu_profile *profile, int account, enum cpu_phase phase);

void cpu_profile_add(struct cpu_profile *sum, const struct cpu_profile *term);
void cpu_profile_print(const struct cpu_profile *profile, const struct nn_graph *graph,
                       const char *isa);

#endif
