/* How far one class leads another, lean included, if concepts are drawn as beliefs say and groups
 * independently. Several rows of beliefs are measured at once, each in a lane of the vector
 * registers, for about the cost of one. */
#ifndef WORKERS_EXPLAIN_RULES_LEAD_H
#define WORKERS_EXPLAIN_RULES_LEAD_H

#include "workers/explain/rules/rules.h"

enum { LEAD_LANES = 8 };

struct leads {
    int label, rivals[LEAD_LANES];
    float beliefs[LEXICON_MAX_CONCEPTS][LEAD_LANES];

    /* What lead_measure finds. A group's part of the variance stands at its first concept. */
    float means[LEAD_LANES], variances[LEAD_LANES];
    float doubts[LEXICON_MAX_CONCEPTS][LEAD_LANES];
};

/* Gives every lane these beliefs. */
void lead_fill(struct leads *leads, const struct lexicon *lexicon, const float *beliefs);

void lead_measure(const struct rules *rules, struct leads *leads);

/* Writes, at the first concept of each group, its part of the variance of a class's lead over the
 * nearest rival: how much the diagnosis hangs on what is uncertain about that group. */
void lead_doubts(const struct rules *rules, const float *beliefs, int label, float *doubts);

#endif
