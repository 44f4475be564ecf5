/* The descriptions whose counts say most about the labels.
 *
 * They are the literals that the rule search tries in every gap, and the features of trees and
 * Bayes nets. Each round adds a term to those of the last, and keeps a fixed number of the results.
 */
#ifndef WORKERS_REASONERS_SEARCH_CATALOGUE_H
#define WORKERS_REASONERS_SEARCH_CATALOGUE_H

#include "workers/reasoners/kind.h"
#include "workers/reasoners/search/literal.h"

struct catalogue_entry {
    struct description description;
    struct ladder ladder;
    double cost; /* of its best literal in the gap */
};

struct catalogue {
    GArray *entries;    /* shorter descriptions first */
    unsigned unrelated; /* the first so many have no relation */
    GArray *anchors;    /* the few descriptions that are tried as the far end of a relation */
};

/* Ranks descriptions by how well they fill `gap`. A `flat` catalogue has single values and
 * thresholds only; so may one that had to stop. */
struct catalogue *catalogue_create(struct vocabulary *vocabulary, struct gap *gap, bool flat,
                                   const struct reasoner_options *options);
void catalogue_destroy(struct catalogue *catalogue);

typedef struct catalogue Catalogue;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Catalogue, catalogue_destroy)

static inline const struct catalogue_entry *catalogue_entry(const struct catalogue *catalogue,
                                                            unsigned index)
{
    return &g_array_index(catalogue->entries, struct catalogue_entry, index);
}

#endif
