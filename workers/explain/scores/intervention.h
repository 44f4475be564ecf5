/* Intervention: a simulated expert checks a model's statements one at a time against the
 * annotations, and the model answers anew after each. The statement whose doubt matters most is
 * checked first.
 */
#ifndef WORKERS_EXPLAIN_SCORES_INTERVENTION_H
#define WORKERS_EXPLAIN_SCORES_INTERVENTION_H

#include "workers/explain/narrator/narrator.h"
#include "workers/explain/scores/curve.h"

/* Without a narrator it is a bottleneck model, which states every concept. */
struct subject {
    const struct rules *rules;
    const struct narrator *narrator;
    struct budget budget;
};

struct chain subject_answer(struct subject subject, const float *sighting,
                            const struct chain *checked);

/* Appends the statement to `checked`, or the annotation in its place. Returns whether it was wrong.
 */
bool intervention_check(const struct lexicon *lexicon, struct chain_statement statement,
                        const int8_t *truth, struct chain *checked);

/* Gives the curve of each protocol, for the caller to release. `sightings` has a row for each case.
 */
void intervention_curves(struct subject subject, const struct cases *cases, const GArray *which,
                         const float *sightings, GArray *curves[PROTOCOLS]);

#endif
