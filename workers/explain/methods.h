/* Trains every method, records its chains and scores it. */
#ifndef WORKERS_EXPLAIN_METHODS_H
#define WORKERS_EXPLAIN_METHODS_H

#include "workers/explain/outcome.h"

/* From the cases' own concepts, which are `source`: true, or predicted by perception. Also makes
 * the teaching chains. The outcome's explainer must have its rules. */
void methods_on_concepts(struct explain_outcome *outcome, const struct lesson *lesson,
                         enum chain_source source, uint64_t seed);

/* Then from a row of features for each case, which this changes. Gives the explainer its narrator.
 */
void methods_on_features(struct explain_outcome *outcome, const struct lesson *lesson,
                         float *features, size_t width, uint64_t seed);

#endif
