/* The examples that the search works on, and sets of them.
 *
 * A program that is the smallest for some of the examples and right on all is the smallest for
 * all, so a search without noise starts from a few and takes in those that it gets wrong.
 *
 * A cover is a set of `words` words: the positives from bit 0, the negatives from the first bit of
 * word `positive_words`. */
#ifndef ILP_SAMPLE_H
#define ILP_SAMPLE_H

#include "workers/reasoners/ilp/language.h"

struct sample {
    const struct task *task;
    uint32_t positive_count, negative_count;
    uint32_t positive_words, negative_words, words;
    uint64_t *all;      /* a cover */
    uint32_t *examples; /* by bit: the number of the example in the task */
    _Atomic(uint32_t *) likes[1 << BIAS_MAX_ARITY];
};

/* `members` is a set of the task's examples. */
struct sample *sample_create(const struct task *task, const uint64_t *members);
void sample_destroy(struct sample *sample);

/* By bit: the first bit whose example has the same values in the head arguments `columns`. */
const uint32_t *sample_likes(struct sample *sample, uint32_t columns);

static inline const uint64_t *sample_negatives(const struct sample *sample, const uint64_t *cover)
{
    return cover + sample->positive_words;
}

#endif
