/* Literals, and the choice of the best one for a gap in a rule, on the likeliest facts. */
#ifndef WORKERS_REASONERS_SEARCH_LITERAL_H
#define WORKERS_REASONERS_SEARCH_LITERAL_H

#include "workers/reasoners/search/vocabulary.h"
#include "workers/reasoners/tally.h"

/* From `low` to `high` objects fit. This covers exists, none, counts and for-all. */
struct literal {
    struct description description;
    int low, high;
};

double literal_length(const struct vocabulary *vocabulary, const struct literal *literal);

/* Keeps in `scenes` those that the literal is true of. */
void literal_restrict(const struct vocabulary *vocabulary, const struct literal *literal,
                      uint64_t *scenes);

/* Returns it in the rule language, for the caller to own. */
struct rule_node *literal_to_node(const struct vocabulary *vocabulary,
                                  const struct literal *literal);

/* A place for a literal in a clause. */
struct gap {
    const struct vocabulary *vocabulary;
    struct tally undecided; /* the scenes that no other clause covers */
    struct tally passing;   /* those of them that the rest of this clause lets through */
    uint64_t *open;         /* the latter, as a vector */
    uint64_t *members;      /* scratch: the plane of the description last counted */
    struct ladder ladder;   /* and its counts */
};

/* Returns the only gap of the empty rule. */
struct gap *gap_create(const struct vocabulary *vocabulary);
void gap_destroy(struct gap *gap);

typedef struct gap Gap;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Gap, gap_destroy)

/* Moves the gap, given what the other clauses cover and what the rest of its own lets through. */
void gap_move(struct gap *gap, const uint64_t *covered, const uint64_t *passing);

struct offer {
    struct literal literal;
    double cost; /* nats for the undecided labels and the literal; infinite if it is of no use */
};

/* Counts the objects that fit a description, in the gap's scratch space. */
const struct ladder *gap_count(struct gap *gap, const struct description *description);

/* The best bounds for the description whose counts are `ladder`. */
struct offer gap_fill(const struct gap *gap, const struct description *description,
                      const struct ladder *ladder);

struct tally tally_of(const struct planes *planes, const uint64_t *scenes, const uint64_t *among);

#endif
