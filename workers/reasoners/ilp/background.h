/* Decides how each body predicate is answered: from stored rows where facts and Datalog define it,
 * and by Prolog, which is started only then, where they do not. */
#ifndef ILP_BACKGROUND_H
#define ILP_BACKGROUND_H

#include "workers/reasoners/ilp/datalog.h"

struct background {
    const struct task *task;
    const struct stop *stop;
    const struct prolog *prolog; /* NULL until it is needed */
};

/* Sets *relation, which the caller then owns, or leaves it NULL if nothing defines the predicate.
 */
bool background_relation(struct background *background, const struct declaration *declared,
                         struct relation **relation, GError **error);

#endif
