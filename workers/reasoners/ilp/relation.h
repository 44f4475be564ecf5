/* A background predicate as a table of ground rows, looked up by any of its columns.
 *
 * A stored relation has all its rows and builds an index for each set of columns on first use; any
 * number of threads may read it. A computed relation asks Prolog and remembers the answers;
 * threads may recall those while none asks.
 */
#ifndef ILP_RELATION_H
#define ILP_RELATION_H

#include <stdatomic.h>

#include "workers/reasoners/ilp/bias.h"
#include "workers/reasoners/ilp/prolog.h"
#include "workers/reasoners/ilp/tuples.h"

#define ROWS_UNDECIDED UINT32_MAX /* as a count: Prolog gave no usable answer */

struct rows {
    const term_id *values; /* [count][arity] */
    uint32_t count;
};

/* The rows grouped by their values in some columns. */
struct relation_index {
    uint32_t arity;
    term_id *rows;
    uint32_t *starts;     /* of each group, and one more */
    struct tuples groups; /* the keys, unless `span` is set */
    uint32_t base, span;  /* for one column with ids close together: the group is id - base */
    bool unique;          /* no group has two rows */
};

struct relation {
    uint32_t arity;
    struct tuples table; /* the rows, or for a computed relation the calls made so far */
    uint32_t distinct[BIAS_MAX_ARITY]; /* values in each column */
    _Atomic(struct relation_index *) *indexes;

    const struct prolog *prolog; /* NULL for a stored relation */
    term_id name;
    GArray *answers; /* struct rows, by call */
    struct arena *arena;
    bool branched; /* some call has had several answers */
    bool branches; /* that, as it stood when the current jobs were handed out */
};

/* Takes over `rows`. */
struct relation *relation_stored(struct tuples rows);
struct relation *relation_computed(const struct prolog *prolog, term_id name, uint32_t arity);
void relation_destroy(struct relation *relation);

/* `columns` has a bit for each column of the key. Only for stored relations. */
const struct relation_index *relation_index(struct relation *relation, uint32_t columns);

/* `key` holds the values of the index's columns, in order. */
static inline struct rows relation_index_find(const struct relation_index *index,
                                              const term_id *key)
{
    uint32_t group = index->span ? key[0] - index->base : tuples_find(&index->groups, key);
    if (group >= (index->span ? index->span : index->groups.count))
        return (struct rows){NULL, 0};
    return (struct rows){index->rows + (size_t)index->starts[group] * index->arity,
                         index->starts[group + 1] - index->starts[group]};
}

/* The rows that agree with `pattern` where it is not TERM_NONE. They never move. */
struct rows relation_find(struct relation *relation, const term_id *pattern);

/* The same without asking Prolog. Returns false if that would be needed. */
bool relation_recall(struct relation *relation, const term_id *pattern, struct rows *rows);

#endif
