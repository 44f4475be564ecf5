/* How well a draft explains the labels, given the probabilities of the facts.
 *
 * A draft gives each scene a probability of satisfying it. The rate of positive labels is taken
 * to be some rising function of that probability, fitted by isotonic regression, and the cost is
 * minus the log likelihood of the labels at those rates. So a positive scene that narrowly misses
 * the true rule, by one doubtful value, is not held against it; and neither wrong labels, nor
 * overconfident facts, nor a chosen ratio of positives to negatives needs a parameter.
 */
#ifndef WORKERS_REASONERS_SEARCH_LIKELIHOOD_H
#define WORKERS_REASONERS_SEARCH_LIKELIHOOD_H

#include "workers/reasoners/search/draft.h"

struct likelihood;

struct likelihood *likelihood_create(struct vocabulary *vocabulary);
void likelihood_destroy(struct likelihood *likelihood);

/* Sets the share of facts that are wrong beyond what their probabilities admit. */
void likelihood_set_error_rate(struct likelihood *likelihood, float rate);

/* In nats, on the likeliest facts alone. `covered` is a draft's coverage of those. */
double likelihood_plain_cost(const struct likelihood *likelihood, const uint64_t *covered);

/* In nats, given the probabilities too. */
double likelihood_cost(struct likelihood *likelihood, const struct draft *draft, double plain_cost);

#endif
