/* A lower bound on the cost of combining columns that cover negatives.
 *
 * If every column that covers some positive also covers one of a few negatives, then either that
 * positive or one of those negatives is an error. Dilemmas that share no example add up. A column
 * can also be put down with a share of its size. */
#ifndef ILP_DILEMMAS_H
#define ILP_DILEMMAS_H

#include "workers/reasoners/ilp/columns.h"
#include "workers/reasoners/ilp/weights.h"

#define DILEMMAS_MAX_COLUMNS 1024

struct dilemmas;

struct dilemmas *dilemmas_create(const struct columns *pool, const struct weights *weights);
void dilemmas_destroy(struct dilemmas *dilemmas);

/* The least that the positives outside `covered` add to the cost, when only the columns in the set
 * `allowed` may still be taken. May return as soon as that is over `enough`. Adds the effort that
 * it took to *work. */
uint64_t dilemmas_bound(struct dilemmas *dilemmas, const uint64_t *allowed, const uint64_t *covered,
                        uint64_t enough, int64_t *work);

#endif
