/* How much of the machine is ours. */
#ifndef BASE_CORES_H
#define BASE_CORES_H

/* The processors that this process may run on, which under Slurm or taskset is not all of them. */
int cores_available(void);

#endif
