/* The model of a chain's next statement, learned from the teaching chains.
 *
 * For each class it is a softmax over the statements most often made for that class. Its inputs are
 * the statements so far and, for each candidate, how firmly the image supports it.
 */
#ifndef WORKERS_EXPLAIN_NARRATOR_STEPS_H
#define WORKERS_EXPLAIN_NARRATOR_STEPS_H

#include "workers/explain/cases/chain.h"
#include "workers/explain/rules/lesson.h"

enum { STEPS_WORDS = 64 };

/* One class's part. It holds only floats, and is stored as they lie. */
struct steps {
    float words[STEPS_WORDS]; /* 1 + 2 * concept + present; 0 ends the list */
    float bias[STEPS_WORDS];
    float trust[STEPS_WORDS];              /* the weight of the logarithm of the belief */
    float after[STEPS_WORDS][STEPS_WORDS]; /* [said][next] */
};

/* Returns an entry for each class, for the caller to free. `sightings` has a row for each of the
 * lesson's, and `chains` an entry for each case. */
struct steps *steps_learn(const struct lesson *lesson, const float *sightings,
                          const struct chain *chains, uint64_t seed);

/* Appends the likeliest statement that is true of `believed` and new to the chain, and returns
 * false if there is none. */
bool steps_extend(const struct steps *steps, const struct lexicon *lexicon, const float *beliefs,
                  const int8_t *believed, struct chain *chain);

/* Whether a stored entry names only the lexicon's concepts. */
bool steps_fit_lexicon(const struct steps *steps, const struct lexicon *lexicon);

#endif
