/* The rules of a finished run with which new images can be judged, each with its model. */
#ifndef CLI_RUNS_RUN_RULES_H
#define CLI_RUNS_RUN_RULES_H

#include "base/error.h"

struct run_rule {
    char *name, *reasoner;
    char *theory_path, *model_path; /* the model is the one whose facts the theory learned from */
    double f1;
    size_t labelled; /* its level of supervision, for comparing */
};

/* Whether a path is a folder in which a job has run. */
bool run_rules_is_folder(const char *path);

/* Returns a struct run_rule for each rule of the job: the first that `reasoner`, or if that is NULL
 * any reasoner, learned at the highest level of supervision. Test scores play no part in the
 * choice. Having none is bad input. */
GPtrArray *run_rules_choose(const char *folder, const char *reasoner, GError **error);

#endif
