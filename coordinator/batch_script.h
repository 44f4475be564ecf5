/* The batch script that runs a job under Slurm, checkpoints on its warning and requeues itself.
 * Whatever users wrote is quoted, for the shell or for sbatch as the place demands. */
#ifndef COORDINATOR_BATCH_SCRIPT_H
#define COORDINATOR_BATCH_SCRIPT_H

#include "coordinator/slurm.h"

/* The folder within a run folder for scripts and Slurm's logs. It must exist before sbatch runs. */
#define BATCH_SCRIPT_FOLDER "slurm"

/* Paths are absolute. */
struct batch_script {
    const struct slurm_request *request;
    const json_t *job; /* a whole job file, which the script carries; NULL to tune in `out` */
    const char *program, *working_folder, *out;
    const char *cache;      /* may be NULL */
    char *const *overrides; /* NULL-terminated; may be NULL */
};

/* Returns the text, for the caller to free. Fails on a path that sbatch cannot be told. */
char *batch_script_write(const struct batch_script *script, GError **error);

#endif
