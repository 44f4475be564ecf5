/* Choices made on training data alone: folds, thresholds, and the reasoner that `auto` uses. */
#ifndef WORKERS_REASONERS_VALIDATION_H
#define WORKERS_REASONERS_VALIDATION_H

#include "workers/reasoners/kind.h"

/* Returns a fold for each example, with the labels spread evenly, for the caller to free. */
uint8_t *validation_folds(const bool *labels, size_t count, const struct reasoner_options *options);

/* Returns the threshold for which "score > threshold" has the best F1, and stores that F1. Scores
 * are from 0 to 1, and the threshold is strictly between. */
float validation_threshold(const float *scores, const bool *labels, size_t count, double *f1);

/* The same for a rule's probability; or 0 if the rule does as well on the likeliest facts. */
double validation_rule_threshold(const struct rule *rule, struct examples examples);

/* The reasoner with the best cross-validated F1; of two that luck could swap, the plainer.
 * The answer means nothing if the reasoners had to stop. */
const struct reasoner_kind *validation_choose(struct examples examples,
                                              const struct reasoner_options *options);

#endif
