/* What it costs to leave each positive of a sample uncovered, in COST_UNITs a literal. */
#ifndef ILP_WEIGHTS_H
#define ILP_WEIGHTS_H

#include "workers/reasoners/ilp/sample.h"

#define COST_UNIT UINT64_C(65536)

struct weights {
    const struct sample *sample;
    uint32_t *of;          /* by bit */
    uint32_t (*sums)[256]; /* for each byte of a cover, by its value */
    uint64_t total;
    bool uniform; /* all are of[0] */
};

struct weights *weights_create(const struct sample *sample, uint32_t each);
void weights_destroy(struct weights *weights);

/* Must follow any change to `of`. */
void weights_update(struct weights *weights);

static inline uint64_t weights_in_word(const struct weights *weights, uint32_t index, uint64_t word)
{
    uint64_t sum = 0;
    for (uint32_t byte = 0; word && byte < 8; byte++)
        sum += weights->sums[index * 8 + byte][word >> 8 * byte & 255];
    return sum;
}

static inline uint64_t weights_sum(const struct weights *weights, const uint64_t *cover)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < weights->sample->positive_words; i++)
        sum += weights_in_word(weights, i, cover[i]);
    return sum;
}

static inline uint64_t weights_outside(const struct weights *weights, const uint64_t *cover,
                                       const uint64_t *excluded)
{
    if (weights->uniform)
        return (uint64_t)weights->of[0] *
               bits_count_outside(cover, excluded, weights->sample->positive_words);
    uint64_t sum = 0;
    for (uint32_t i = 0; i < weights->sample->positive_words; i++)
        sum += weights_in_word(weights, i, cover[i] & ~excluded[i]);
    return sum;
}

#endif
