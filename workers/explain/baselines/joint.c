/* Plain stochastic gradient descent on the label's cross-entropy plus the mean of the concepts'. */
#include "workers/explain/baselines/joint.h"

#include <string.h>

#include "base/rng.h"
#include "workers/explain/cases/beliefs.h"
#include "workers/explain/vector.h"

enum { EPOCHS = 8, STREAM_ORDER = 0x4a01 };

/* How far one case moves a logit, for each unit of the loss's slope. */
#define PROBE_RATE 4.0f
#define RULE_RATE 0.005f

void bottleneck_clear(struct bottleneck *model)
{
    g_clear_pointer(&model->probes, probes_destroy);
    g_clear_pointer(&model->rules, rules_destroy);
}

/* Carries slopes in the beliefs back through the scaling of each group, to the probes' logits. */
static void slopes_to_logits(const struct lexicon *lexicon, const float *raw, const float *beliefs,
                             float *slopes)
{
    for (int first = 0; first < lexicon->count; first += lexicon->terms[first].size) {
        int size = lexicon->terms[first].size;
        float mean = size > 1 ? vector_dot(slopes + first, beliefs + first, (size_t)size) : 0;
        for (int i = first; i < first + size; i++)
            slopes[i] = (slopes[i] - mean) * beliefs[i] * (1 - raw[i]);
    }
}

static void learn_case(struct bottleneck model, const float *features, const int8_t *findings,
                       int label)
{
    const struct lexicon *lexicon = model.rules->lexicon;
    size_t width = model.probes->width, classes = (size_t)lexicon->class_count;
    float raw[LEXICON_MAX_CONCEPTS] = {0}, beliefs[LEXICON_MAX_CONCEPTS],
          slopes[LEXICON_MAX_CONCEPTS];
    float misses[LEXICON_MAX_CLASSES];
    for (int i = 0; i < lexicon->count; i++)
        beliefs[i] = raw[i] = sigmoid(probes_logit(model.probes, (size_t)i, features));
    beliefs_normalise(lexicon, beliefs);
    rules_score(model.rules, beliefs, misses);
    vector_softmax(misses, lexicon->class_count);
    misses[label] -= 1;

    rules_slopes(model.rules, beliefs, misses, slopes);
    slopes_to_logits(lexicon, raw, beliefs, slopes);
    for (int i = 0; i < lexicon->count; i++) {
        if (findings[i] != FINDING_UNKNOWN)
            slopes[i] += (raw[i] - findings[i]) / (float)lexicon->count;
        float *weights = probes_weights(model.probes, (size_t)i);
        float step = -PROBE_RATE * slopes[i] / (float)(width + 1);
        vector_add(weights, step, features, width);
        weights[width] += step;
    }
    for (int i = 0; i <= model.rules->count; i++) {
        float value = i < model.rules->count ? gate_value(model.rules->gates[i], beliefs) : 1;
        vector_add(rules_weights(model.rules, i), -RULE_RATE * value, misses, classes);
    }
}

/* Sets the lean by the validation cases alone, since the probes have seen the others. */
static struct merit validate(const struct lesson *lesson, const float *features,
                             struct bottleneck model)
{
    size_t classes = (size_t)lesson->lexicon->class_count;
    g_autofree float *scores = vector_create(lesson->count, classes);
    for (size_t row = lesson->train; row < lesson->count; row++) {
        float sighting[LEXICON_MAX_CONCEPTS + LEXICON_MAX_CLASSES];
        probes_sight(model.probes, features + row * model.probes->width, sighting);
        rules_score(model.rules, sighting, scores + row * classes);
    }
    model.rules->lean = lesson_lean(lesson, scores, lesson->train);
    return lesson_merit(lesson, scores, lesson->train);
}

static struct bottleneck copy_of(struct bottleneck model)
{
    return (struct bottleneck){probes_copy(model.probes), rules_copy(model.rules)};
}

struct bottleneck joint_train(const struct lesson *lesson, const float *features,
                              struct bottleneck start, uint64_t seed)
{
    g_auto(Bottleneck) model = copy_of(start);
    struct bottleneck best = {0};
    struct merit best_merit = {-1, 0};
    g_autofree uint32_t *order = g_new(uint32_t, lesson->train);
    for (uint32_t row = 0; row < lesson->train; row++)
        order[row] = row;
    for (uint64_t epoch = 0; epoch < EPOCHS; epoch++) {
        struct rng rng = rng_keyed(seed, STREAM_ORDER, epoch);
        rng_shuffle(&rng, order, lesson->train);
        for (size_t i = 0; i < lesson->train; i++)
            learn_case(model, features + order[i] * model.probes->width,
                       lesson_findings(lesson, order[i]), lesson->labels[order[i]]);
        struct merit merit = validate(lesson, features, model);
        if (merit_exceeds(merit, best_merit)) {
            best_merit = merit;
            bottleneck_clear(&best);
            best = copy_of(model);
        }
    }
    return best;
}
