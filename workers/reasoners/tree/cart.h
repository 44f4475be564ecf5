/* CART: a tree grown by Gini impurity, then pruned by cost and complexity.
 *
 * The tree aims at F1. The best verdicts for that say yes wherever the rate of positives is above
 * half of the F1 that can be reached (Lipton, Elkan and Narayanaswamy, 2014), so errors are weighed
 * to match: the weaker the features, the more a missed positive counts.
 */
#ifndef WORKERS_REASONERS_TREE_CART_H
#define WORKERS_REASONERS_TREE_CART_H

#include "workers/reasoners/features.h"

/* Nodes are in preorder, so a question's lower side is the node after it. */
struct cart_node {
    int feature; /* -1 in a leaf */
    int level;   /* from which the answer is yes */
    int yes;     /* the node of that side */
    struct tally tally;
    bool verdict; /* of a leaf */
};

/* Returns the nodes. The price of a leaf is chosen by cross-validation, and so is whether
 * cuts at one half, which read truly, do as well as free ones. */
GArray *cart_fit(const struct features *features, const struct reasoner_options *options);

bool cart_predict(const GArray *nodes, const struct features *features, size_t scene);

#endif
