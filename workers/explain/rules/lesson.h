/* All that a model may know of the labels, and the choices that every model makes from them.
 *
 * Learning code gets a lesson and never the cases, so a test label has no way into a model.
 */
#ifndef WORKERS_EXPLAIN_RULES_LESSON_H
#define WORKERS_EXPLAIN_RULES_LESSON_H

#include "workers/explain/cases/cases.h"

/* Rows of a lesson are the training cases, then the validation cases. */
struct lesson {
    const struct lexicon *lexicon;
    size_t train, count;
    uint32_t *cases; /* for each row, its number among all cases */
    int *labels;
    int8_t *findings; /* [count][concepts], as annotated */
    float *prior;     /* how common each concept is in training */
    bool for_f1;      /* whether thresholds aim at the positive class's F1, or at accuracy */
    bool refit;       /* whether rules and trees, once chosen, learn again from all the rows */
};

/* Borrows the lexicon. Bare cases are rows only `with_bare`. */
struct lesson *lesson_create(const struct cases *cases, bool with_bare, bool for_f1, bool refit);
void lesson_destroy(struct lesson *lesson); /* accepts NULL */

typedef struct lesson Lesson;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lesson, lesson_destroy)

static inline const int8_t *lesson_findings(const struct lesson *lesson, size_t row)
{
    return lesson->findings + row * (size_t)lesson->lexicon->count;
}

/* Returns [count][concepts] beliefs: the annotations, and the prior where there is none. */
float *lesson_beliefs(const struct lesson *lesson);

/* How common each concept is among the training cases of one class, or of all for -1. */
void lesson_prevalence(const struct lesson *lesson, int label, float *shares);

/* `scores` below are [count][classes] logarithms of odds. */

struct merit {
    double accuracy, likelihood; /* the mean logarithm of the label's probability */
};

/* Over the rows from `first` on; lesson->train gives the validation cases. */
struct merit lesson_merit(const struct lesson *lesson, const float *scores, size_t first);

/* By accuracy, with ties going to the likelihood. */
bool merit_exceeds(struct merit a, struct merit b);

/* What to add to the positive class's score before the largest is taken, judging by the rows from
 * `first` on. It is 0 unless the lesson aims at F1. */
float lesson_lean(const struct lesson *lesson, const float *scores, size_t first);

#endif
