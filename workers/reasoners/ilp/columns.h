/* The finished candidates from which a hypothesis is chosen, as columns of a covering problem.
 *
 * A column is kept only if no other is as small, covers its positives and adds no negative. */
#ifndef ILP_COLUMNS_H
#define ILP_COLUMNS_H

#include "workers/reasoners/ilp/program.h"
#include "workers/reasoners/ilp/sample.h"

struct column {
    uint64_t *cover;
    uint32_t size;
    bool clean; /* it covers no negative */
    /* Recursion also runs through the rules beside it. If that has brought in negatives, the
     * column is no longer combined with others. */
    bool alone;
    uint64_t *verified; /* NULL, or the set of all the task's examples that it covers */
    struct program program;
};

struct columns {
    const struct sample *sample;
    GPtrArray *columns; /* those kept, oldest first */
    GPtrArray *owned;   /* also those that were displaced, which selections may still hold */
    uint32_t version;   /* changes with `columns` */
};

struct columns *columns_create(const struct sample *sample);
void columns_destroy(struct columns *pool);

/* Whether a column that was kept makes one like this needless. */
bool columns_dominates(const struct columns *pool, const uint64_t *cover, uint32_t size,
                       bool plain);

/* Copies the candidate unless it is needless. Returns the new column, or NULL. */
struct column *columns_offer(struct columns *pool, const struct program *program,
                             const uint64_t *cover);

#endif
