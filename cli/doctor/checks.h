/* The checks of `groundwork doctor`. Each uses a part as a job would, and checks the answer. */
#ifndef CLI_DOCTOR_CHECKS_H
#define CLI_DOCTOR_CHECKS_H

#include "cli/doctor/trial.h"

struct check {
    const char *name;
    /* For an optional part: why there is none to try and what is lost, or NULL if there is one. */
    const char *(*absent)(void);
    /* Returns what was seen to work, for the caller to free. */
    char *(*examine)(const struct trial *trial, GError **error);
    const char *remedy; /* what to do if that fails */
};

/* Ends with a NULL name. */
extern const struct check doctor_checks[];

/* The names, as a usage line gives them. */
#define DOCTOR_CHECK_NAMES "cpu|blas|zeromq|mpi|prolog|modules|cache|slurm|gpu"

#endif
