/* Intervention: a simulated expert checks a model's statements one at a time against the
 * annotations, and the model answers anew after each. The statement whose doubt matters most is
 * checked first.
 *
 * In the paper's protocol the expert goes only to cases whose diagnosis is wrong, and the effort is
 * counted in edits. In the other the expert goes to every case, and the effort is in questions.
 */
#ifndef WORKERS_EXPLAIN_SCORES_INTERVENTION_H
#define WORKERS_EXPLAIN_SCORES_INTERVENTION_H

#include "workers/explain/narrator/narrator.h"
#include "workers/explain/scores/scores.h"

enum protocol { PROTOCOL_WRONG_CASES, PROTOCOL_ALL_CASES, PROTOCOLS };

extern const char *const protocol_names[PROTOCOLS];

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
bool intervention_check(const struct lexicon *lexicon, struct statement statement,
                        const int8_t *truth, struct chain *checked);

/* A group counts once, however many of its concepts an edit changes. */
struct curve_point {
    size_t cases;            /* that were edited */
    double questions, edits; /* means over all cases */
    struct scores scores;
};

/* Fills an array of points for each protocol, for the caller to release: entry N is for a limit of
 * N, and the last for no limit. `sightings` has a row for each case. */
void intervention_curves(struct subject subject, const struct cases *cases, const GArray *which,
                         const float *sightings, GArray *curves[PROTOCOLS]);

#endif
