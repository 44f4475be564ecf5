/* Beliefs: a row with the probability of each concept, those of a group adding up to 1. */
#ifndef WORKERS_EXPLAIN_CASES_BELIEFS_H
#define WORKERS_EXPLAIN_CASES_BELIEFS_H

#include "workers/explain/cases/lexicon.h"

/* Writes the findings as 0 and 1, and `base` where they are unknown. Within a group, what the
 * absent concepts lose goes to the others. */
void beliefs_settle(const struct lexicon *lexicon, const float *base, const int8_t *findings,
                    float *beliefs);

/* The same for one concept's group alone. */
void beliefs_settle_group(const struct lexicon_term *term, const float *base,
                          const int8_t *findings, float *beliefs);

/* Scales each group to a sum of 1. */
void beliefs_normalise(const struct lexicon *lexicon, float *beliefs);

/* The likeliest findings. */
void beliefs_findings(const struct lexicon *lexicon, const float *beliefs, int8_t *findings);

/* Sets one finding, and whatever follows from it or contradicts it. */
void findings_set(const struct lexicon *lexicon, int8_t *findings, int term, bool present);

#endif
