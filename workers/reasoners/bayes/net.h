/* A discrete Bayes net over a label and some features, with its structure learned by BIC. */
#ifndef WORKERS_REASONERS_BAYES_NET_H
#define WORKERS_REASONERS_BAYES_NET_H

#include "workers/reasoners/features.h"

/* Variable 0 is the label. */
enum { NET_VARIABLES = 17, NET_STATES = 5, NET_PARENTS = 5 };

struct net_variable {
    int feature;
    int states, cuts[NET_STATES - 1]; /* the level at which each state but the first begins */
    uint32_t parents;                 /* one bit each */
    double *table;                    /* log probabilities, as net_cell orders them */
};

struct net {
    int count;
    struct net_variable variables[NET_VARIABLES];
    double threshold; /* the log odds above which the verdict is yes */
};

void net_clear(struct net *net);

int net_state(const struct net_variable *variable, int level);

/* The size of a variable's table. */
size_t net_cells(const struct net *net, int variable);

/* The place in that table for the states of all variables: a number whose digits are the states of
 * the parents, earlier ones first, and last the variable's own. */
size_t net_cell(const struct net *net, int variable, const uint8_t *states);

/* Whether a variable's table involves the label, and the variables of all such tables. */
bool net_informs(const struct net *net, int variable);
uint32_t net_blanket(const struct net *net);

/* The log odds of a positive label that one table adds, and all of them. Both change states[0]. */
double net_evidence(const struct net *net, int variable, uint8_t *states);
double net_log_odds(const struct net *net, uint8_t *states);

/* The variables for a net, most telling first, with no parents or tables yet. */
struct net net_choose_variables(const struct features *features);

/* Learns nets over the first few variables and over more, and returns the best classifier, with
 * its threshold chosen for F1. */
struct net net_fit(const struct features *features, const struct net *variables, int max_parents);

#endif
