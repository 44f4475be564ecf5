/* The search for the rule that best explains labelled scenes, shared by `ilp` and `nscl`.
 *
 * It is best-first over whole drafts. Expanding one tries, in each of its gaps, every description
 * of the catalogue and every edit of the literal that is there. Those trials are bit-vector work on
 * the likeliest facts; the few best are then scored by likelihood.h plus the price of the draft.
 */
#ifndef WORKERS_REASONERS_SEARCH_SEARCH_H
#define WORKERS_REASONERS_SEARCH_SEARCH_H

#include "logic/rule.h"
#include "workers/reasoners/kind.h"

struct finding {
    struct rule *rule; /* the caller owns it */
    double length;     /* its price in nats */
    int size;          /* in literals, tests and relations */
    float error_rate;  /* of the facts, as fitted to the best rule */
};

/* Writes up to `room` rules, best first, and returns their number, which is at least one. */
int findings_search(struct examples examples, const struct reasoner_options *options,
                    struct finding *findings, int room);

/* The score that the search minimises, from a cost in nats. */
double finding_score(const struct reasoner_options *options, double cost, double length, int size);

#endif
