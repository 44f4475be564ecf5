/* A rule set: gates, each with a weight for every class (LogicCBM). With gates over single concepts
 * only, it is the linear head of a concept bottleneck model.
 *
 * A gate's weights add up to 0. It speaks for the classes in which its weight is positive, and its
 * negation speaks for those in which it is negative.
 */
#ifndef WORKERS_EXPLAIN_RULES_RULES_H
#define WORKERS_EXPLAIN_RULES_RULES_H

#include "workers/explain/rules/gate.h"
#include "workers/explain/rules/lesson.h"

struct rules {
    struct lexicon *lexicon;
    int count;
    struct gate *gates;
    float *weights;    /* [count + 1][classes]; the last row is the bias */
    float *prevalence; /* [classes + 1][concepts] in training; the last row is over all classes */
    float lean;        /* see lesson_lean */
};

/* All zero. */
struct rules *rules_create(const struct lexicon *lexicon, int count);
struct rules *rules_copy(const struct rules *rules);
void rules_destroy(struct rules *rules); /* accepts NULL */

typedef struct rules Rules;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rules, rules_destroy)

static inline float *rules_weights(const struct rules *rules, int gate)
{
    return rules->weights + (size_t)gate * rules->lexicon->class_count;
}

static inline float *rules_prevalence(const struct rules *rules, int label)
{
    return rules->prevalence + (size_t)label * rules->lexicon->count;
}

static inline const float *rules_prior(const struct rules *rules)
{
    return rules_prevalence(rules, rules->lexicon->class_count);
}

/* The expected score of each class. */
void rules_score(const struct rules *rules, const float *beliefs, float *scores);

/* Turns the scores of the beliefs `before` into those of `after`, quickly if few differ. */
void rules_rescore(const struct rules *rules, const float *before, const float *after,
                   float *scores);

/* The class with the largest score once `lean` is added to the positive one's. */
int rules_choose(const struct lexicon *lexicon, const float *scores, float lean);

int rules_diagnose(const struct rules *rules, const float *beliefs);

/* The same from findings, of which the unknown ones are as likely as in training. */
int rules_diagnose_findings(const struct rules *rules, const int8_t *findings);

/* The diagnosis that follows from a chain's statements alone. */
int rules_judge(const struct rules *rules, const struct chain *chain);

/* The gradient, in the beliefs, of the sum of the classes' scores weighted by `mix`. */
void rules_slopes(const struct rules *rules, const float *beliefs, const float *mix, float *slopes);

/* The rules of each class, strongest first, for the caller to free. */
char *rules_text(const struct rules *rules);

#endif
