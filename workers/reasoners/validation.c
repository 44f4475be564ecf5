#include "workers/reasoners/validation.h"

#include <stdlib.h>
#include <string.h>

#include "base/rng.h"

/* The standard errors by which a less plain reasoner must win. */
static const double CLEAR_WIN = 2;

/* The F1 that judging by probability must add before the plain reading is given up. */
static const double WORTHWHILE = 0.002;

void confusion_add(struct confusion *tally, const bool *labels, const bool *verdicts, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        tally->tp += labels[i] && verdicts[i];
        tally->fn += labels[i] && !verdicts[i];
        tally->tn += !labels[i] && !verdicts[i];
        tally->fp += !labels[i] && verdicts[i];
    }
}

double confusion_f1(struct confusion tally)
{
    return tally.tp ? (double)(2 * tally.tp) / (double)(2 * tally.tp + tally.fn + tally.fp) : 0;
}

uint8_t *validation_folds(const bool *labels, size_t count, const struct reasoner_options *options)
{
    g_autofree uint32_t *order = g_new(uint32_t, count);
    for (size_t i = 0; i < count; i++)
        order[i] = (uint32_t)i;
    struct rng rng = rng_keyed(options->seed, count, 0);
    rng_shuffle(&rng, order, count);
    uint8_t *folds = g_new(uint8_t, count);
    size_t dealt[2] = {0, 1};
    for (size_t i = 0; i < count; i++)
        folds[order[i]] = (uint8_t)(dealt[labels[order[i]]]++ % options->folds);
    return folds;
}

struct scored {
    float score;
    bool label;
};

static int by_falling_score(const void *a, const void *b)
{
    float first = ((const struct scored *)a)->score, second = ((const struct scored *)b)->score;
    return (first < second) - (first > second);
}

float validation_threshold(const float *scores, const bool *labels, size_t count, double *f1)
{
    g_autofree struct scored *ranked = g_new0(struct scored, count + 1);
    struct confusion tally = {0};
    for (size_t i = 0; i < count; i++) {
        ranked[i] = (struct scored){scores[i], labels[i]};
        tally.fn += labels[i];
    }
    qsort(ranked, count, sizeof *ranked, by_falling_score);
    float best = 0.5f;
    *f1 = 0;
    for (size_t i = 0; i < count; i++) {
        tally.tp += ranked[i].label;
        tally.fn -= ranked[i].label;
        tally.fp += !ranked[i].label;
        float middle = (ranked[i].score + ranked[i + 1].score) / 2;
        if (middle < ranked[i].score && middle > 0 && confusion_f1(tally) > *f1) {
            *f1 = confusion_f1(tally);
            best = middle;
        }
    }
    return best;
}

double validation_rule_threshold(const struct rule *rule, struct examples examples)
{
    size_t count = examples.facts->scene_count;
    g_autofree float *chances = g_new(float, count);
    g_autofree bool *verdicts = g_new(bool, count);
    for (size_t scene = 0; scene < count; scene++) {
        chances[scene] = rule_probability(rule, examples.facts, scene);
        verdicts[scene] = rule_holds(rule, examples.facts, scene);
    }
    struct confusion plain = {0};
    confusion_add(&plain, examples.labels, verdicts, count);
    double f1;
    float threshold = validation_threshold(chances, examples.labels, count, &f1);
    return f1 > confusion_f1(plain) + WORTHWHILE ? threshold : 0;
}

/* Learns from the other folds, and judges the scenes of this one. */
static void judge_fold(const struct reasoner_kind *kind, struct examples examples,
                       const struct reasoner_options *options, const uint8_t *folds, int fold,
                       bool *verdicts)
{
    if (reasoner_must_stop(options))
        return;
    size_t count = examples.facts->scene_count;
    g_autoptr(Facts) facts = facts_create(examples.facts->schema);
    g_autofree bool *labels = g_new(bool, count);
    for (size_t scene = 0; scene < count; scene++) {
        if (folds[scene] != fold) {
            labels[facts->scene_count] = examples.labels[scene];
            facts_copy_scene(facts, examples.facts, scene);
        }
    }
    void *model = kind->learn((struct examples){facts, labels}, options, NULL);
    for (size_t scene = 0; scene < count; scene++)
        if (folds[scene] == fold)
            verdicts[scene] = kind->judge(model, examples.facts, scene).verdict;
    kind->destroy(model);
}

static double f1_of(const bool *labels, const bool *verdicts, size_t count)
{
    struct confusion tally = {0};
    confusion_add(&tally, labels, verdicts, count);
    return confusion_f1(tally);
}

/* A better F1, and by McNemar's test more than luck. */
static bool clearly_beats(const bool *verdicts, const bool *rival, const bool *labels, size_t count)
{
    double lead = 0, disputed = 0;
    for (size_t i = 0; i < count; i++) {
        disputed += verdicts[i] != rival[i];
        lead += (verdicts[i] == labels[i]) - (rival[i] == labels[i]);
    }
    return lead > CLEAR_WIN * sqrt(disputed) &&
           f1_of(labels, verdicts, count) > f1_of(labels, rival, count);
}

const struct reasoner_kind *validation_choose(struct examples examples,
                                              const struct reasoner_options *options)
{
    size_t count = examples.facts->scene_count;
    g_autofree uint8_t *folds = validation_folds(examples.labels, count, options);
    g_autofree bool *verdicts = g_new0(bool, count);
    g_autofree bool *best_verdicts = g_new(bool, count);
    const struct reasoner_kind *best = NULL;
    for (const struct reasoner_kind *const *kind = reasoner_kinds;
         *kind && !reasoner_must_stop(options); kind++) {
#pragma omp parallel for schedule(dynamic) num_threads(options->threads)
        for (int fold = 0; fold < options->folds; fold++)
            judge_fold(*kind, examples, options, folds, fold, verdicts);
        if (!best || clearly_beats(verdicts, best_verdicts, examples.labels, count)) {
            best = *kind;
            memcpy(best_verdicts, verdicts, count * sizeof *verdicts);
        }
        if (f1_of(examples.labels, best_verdicts, count) == 1)
            break;
    }
    return best;
}
