/* Works out, bottom up, all the rows of background predicates that facts and Datalog rules define.
 *
 * A rule is Datalog here if its goals are such predicates, or \= and \== on values that earlier
 * goals bind; its arguments are variables or ground terms; and the body binds the whole head. */
#ifndef ILP_DATALOG_H
#define ILP_DATALOG_H

#include "workers/reasoners/ilp/relation.h"
#include "workers/reasoners/ilp/stop.h"
#include "workers/reasoners/ilp/task.h"

#define DATALOG_MAX_ROWS 20000000 /* derived, for one predicate */

/* Sets *relation, which the caller then owns, or leaves it NULL if the predicate needs more than
 * Datalog. Fails if it has too many rows or time runs out. */
bool datalog_evaluate(const struct task *task, const struct task_predicate *predicate,
                      const struct stop *stop, struct relation **relation, GError **error);

#endif
