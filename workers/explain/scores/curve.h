/* Curves of accuracy against an expert's effort.
 *
 * In the paper's protocol the expert goes only to cases whose diagnosis is wrong, and the effort is
 * counted in edits. In the other the expert goes to every case, and the effort is in questions.
 */
#ifndef WORKERS_EXPLAIN_SCORES_CURVE_H
#define WORKERS_EXPLAIN_SCORES_CURVE_H

#include "workers/explain/scores/scores.h"

enum protocol { PROTOCOL_WRONG_CASES, PROTOCOL_ALL_CASES, PROTOCOLS };

extern const char *const protocol_names[PROTOCOLS];

/* An examination is a GArray of these, in which entry N is where the case stands after N questions.
 * A group counts as one edit, however many of its concepts change. */
struct curve_stage {
    int edits, diagnosis;
};

struct curve_point {
    size_t cases;            /* that were edited */
    double questions, edits; /* means over all cases */
    struct scores scores;
};

/* Returns an array of points for the caller to release: entry N is for a limit of N, and the last
 * for no limit. `examinations` has an entry for each of the cases that `which` lists. */
GArray *curve_trace(enum protocol protocol, const struct cases *cases, const GArray *which,
                    const GPtrArray *examinations);

#endif
