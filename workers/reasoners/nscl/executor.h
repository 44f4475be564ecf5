/* Runs a program softly over a scene's objects, and differentiates the result.
 *
 * The program is a rule, whose nodes are NS-CL's operations: a test filters a soft set of objects,
 * a relation maps one set to another, and count, exist and for-all reduce a set to a probability.
 * Each filter has a learned weight for each value that perception may report (its embedding of the
 * concept), and presence, thresholds and relations have one for "no" and one for "yes".
 */
#ifndef WORKERS_REASONERS_NSCL_EXECUTOR_H
#define WORKERS_REASONERS_NSCL_EXECUTOR_H

#include "logic/rule_tree.h"

/* Returns the parameters (doubles) with which the program means what the rule says. */
GArray *executor_initial_parameters(const struct rule *program);

/* The log odds of a positive label. Unless `gradient` is NULL, adds to it the derivative of minus
 * the log likelihood of `label` by each parameter. */
double executor_run(const struct rule *program, const GArray *parameters, const struct facts *facts,
                    size_t scene, bool label, double *gradient);

#endif
