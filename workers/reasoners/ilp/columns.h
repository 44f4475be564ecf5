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

/* What a scan of the pool reads of a column. These lie back to back, which spares the cache. */
struct column_row {
    uint32_t size;
    bool clean, plain;
    uint64_t cover[];
};

struct columns {
    const struct sample *sample;
    GPtrArray *columns; /* those kept, oldest first */
    GArray *rows;       /* one for each of those */
    GPtrArray *owned;   /* also those that were displaced, which selections may still hold */
    uint32_t version;   /* changes with `columns` */
};

struct columns *columns_create(const struct sample *sample);
void columns_destroy(struct columns *pool);

static inline struct column_row *columns_row(const struct columns *pool, size_t index)
{
    return (struct column_row *)((uint64_t *)pool->rows->data + index * (1 + pool->sample->words));
}

/* Whether a column that was kept makes one like this needless. */
bool columns_dominates(const struct columns *pool, const uint64_t *cover, uint32_t size,
                       bool plain);

/* Copies the candidate unless it is needless. Returns the new column, or NULL. */
struct column *columns_offer(struct columns *pool, const struct program *program,
                             const uint64_t *cover);

/* Drops the columns that are marked and takes over all of `other`, which can then only be
 * destroyed. The caller has seen to it that none of the resulting columns is needless. */
void columns_absorb(struct columns *pool, const bool *displaced, struct columns *other);

#endif
