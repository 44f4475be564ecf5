#include "workers/explain/rules/lesson.h"

#include <string.h>

#include "workers/explain/cases/beliefs.h"
#include "workers/explain/vector.h"

struct lesson *lesson_create(const struct cases *cases, bool with_bare, bool for_f1, bool refit)
{
    GArray *rows = (with_bare ? cases_labelled : cases_annotated)(cases, DATASET_TRAIN);
    g_autoptr(GArray) validation =
        (with_bare ? cases_labelled : cases_annotated)(cases, DATASET_VAL);
    size_t train = rows->len, width = (size_t)cases->lexicon->count;
    size_t count = g_array_append_vals(rows, validation->data, validation->len)->len;
    struct lesson *lesson = g_new(struct lesson, 1);
    *lesson = (struct lesson){.lexicon = cases->lexicon,
                              .train = train,
                              .count = count,
                              .cases = (uint32_t *)(void *)g_array_free(rows, false),
                              .labels = g_new(int, count),
                              .findings = g_malloc_n(count, width),
                              .prior = g_new(float, width),
                              .for_f1 = for_f1,
                              .refit = refit};
    for (size_t row = 0; row < count; row++) {
        lesson->labels[row] = cases->entries[lesson->cases[row]].label;
        memcpy(lesson->findings + row * width, cases_findings(cases, lesson->cases[row]), width);
    }
    lesson_prevalence(lesson, -1, lesson->prior);
    return lesson;
}

void lesson_destroy(struct lesson *lesson)
{
    if (!lesson)
        return;
    g_free(lesson->cases);
    g_free(lesson->labels);
    g_free(lesson->findings);
    g_free(lesson->prior);
    g_free(lesson);
}

float *lesson_beliefs(const struct lesson *lesson)
{
    size_t width = (size_t)lesson->lexicon->count;
    float *beliefs = vector_create(lesson->count, width);
    for (size_t row = 0; row < lesson->count; row++)
        beliefs_settle(lesson->lexicon, lesson->prior, lesson_findings(lesson, row),
                       beliefs + row * width);
    return beliefs;
}

void lesson_prevalence(const struct lesson *lesson, int label, float *shares)
{
    int width = lesson->lexicon->count;
    size_t present[LEXICON_MAX_CONCEPTS] = {0}, known[LEXICON_MAX_CONCEPTS] = {0};
    for (size_t row = 0; row < lesson->train; row++) {
        const int8_t *findings = lesson_findings(lesson, row);
        for (int i = 0; (label < 0 || lesson->labels[row] == label) && i < width; i++) {
            present[i] += findings[i] == FINDING_PRESENT;
            known[i] += findings[i] != FINDING_UNKNOWN;
        }
    }
    for (int i = 0; i < width; i++)
        shares[i] = ((float)present[i] + 0.5f) / ((float)known[i] + 1);
    beliefs_normalise(lesson->lexicon, shares);
}

struct merit lesson_merit(const struct lesson *lesson, const float *scores, size_t first)
{
    int classes = lesson->lexicon->class_count;
    struct merit merit = {0};
    for (size_t row = first; row < lesson->count; row++) {
        float shares[LEXICON_MAX_CLASSES];
        vector_softmax(memcpy(shares, scores + row * classes, classes * sizeof *shares), classes);
        merit.accuracy += vector_largest(shares, classes) == lesson->labels[row];
        merit.likelihood += log(shares[lesson->labels[row]] + 1e-9);
    }
    double count = (double)MAX(lesson->count - first, 1);
    return (struct merit){merit.accuracy / count, merit.likelihood / count};
}

bool merit_exceeds(struct merit a, struct merit b)
{
    return a.accuracy > b.accuracy || (a.accuracy == b.accuracy && a.likelihood > b.likelihood);
}

struct ranked {
    float margin;
    bool positive;
};

static int by_falling_margin(const void *a, const void *b)
{
    float first = ((const struct ranked *)a)->margin, second = ((const struct ranked *)b)->margin;
    return (first < second) - (first > second);
}

/* For calibrated probabilities the best threshold is half of the best F1 (Lipton et al., 2014).
 * That varies far less from sample to sample than the threshold at which the best F1 is found. */
float lesson_lean(const struct lesson *lesson, const float *scores, size_t first)
{
    int positive = lesson->lexicon->positive;
    size_t count = lesson->count - first, positives = 0, found = 0;
    if (!lesson->for_f1 || positive < 0 || lesson->lexicon->class_count != 2 || !count)
        return 0;
    g_autofree struct ranked *ranking = g_new(struct ranked, count);
    for (size_t i = 0; i < count; i++) {
        const float *pair = scores + 2 * (first + i);
        ranking[i] = (struct ranked){pair[positive] - pair[!positive],
                                     lesson->labels[first + i] == positive};
        positives += ranking[i].positive;
    }
    qsort(ranking, count, sizeof *ranking, by_falling_margin);
    float best = 0;
    for (size_t i = 0; i < count; i++) {
        found += ranking[i].positive;
        if (i + 1 == count || ranking[i + 1].margin < ranking[i].margin)
            best = MAX(best, 2.0f * (float)found / (float)(i + 1 + positives));
    }
    return best > 0 ? logf(2 / best - 1) : 0;
}
