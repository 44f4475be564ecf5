/* Each probe is a ridge regression, whose output a logistic curve turns into a probability (Platt).
 * The penalty of a concept's probe is chosen by leaving out one training case at a time, and that
 * of the black box by validation accuracy. */
#include "workers/explain/narrator/probes.h"

#include <string.h>

#include "workers/explain/cases/beliefs.h"
#include "workers/explain/narrator/ridge.h"
#include "workers/explain/vector.h"

/* Times the number of features. */
static const float penalties[] = {20, 4, 0.8f, 0.16f, 0.03f};

struct probe_set *probes_create(const struct lexicon *lexicon, size_t width)
{
    struct probe_set *probes = g_new(struct probe_set, 1);
    *probes = (struct probe_set){lexicon, width, g_new0(float, 2 * width),
                                 g_new0(float, sighting_width(lexicon) * (width + 1))};
    return probes;
}

struct probe_set *probes_copy(const struct probe_set *probes)
{
    struct probe_set *copy = probes_create(probes->lexicon, probes->width);
    memcpy(copy->scaling, probes->scaling, 2 * probes->width * sizeof(float));
    memcpy(copy->weights, probes->weights,
           sighting_width(probes->lexicon) * (probes->width + 1) * sizeof(float));
    return copy;
}

void probes_destroy(struct probe_set *probes)
{
    if (!probes)
        return;
    g_free(probes->scaling);
    g_free(probes->weights);
    g_free(probes);
}

void probes_standardise(const struct probe_set *probes, float *features)
{
    for (size_t i = 0; i < probes->width; i++)
        features[i] = (features[i] - probes->scaling[i]) * probes->scaling[probes->width + i];
}

float probes_logit(const struct probe_set *probes, size_t probe, const float *features)
{
    const float *weights = probes_weights(probes, probe);
    return vector_dot(weights, features, probes->width) + weights[probes->width];
}

static void logits_to_evidence(float *logits, int classes)
{
    float sum = 0;
    for (int i = 0; i < classes; i++)
        sum += logits[i] = sigmoid(logits[i]) + 1e-6f;
    for (int i = 0; i < classes; i++)
        logits[i] = logf(logits[i] / sum);
}

static void logits_to_sighting(const struct lexicon *lexicon, float *logits)
{
    for (int i = 0; i < lexicon->count; i++)
        logits[i] = sigmoid(MAX(logits[i], -20));
    beliefs_normalise(lexicon, logits);
    logits_to_evidence(logits + lexicon->count, lexicon->class_count);
}

void probes_sight(const struct probe_set *probes, const float *features, float *sighting)
{
    for (size_t i = 0; i < sighting_width(probes->lexicon); i++)
        sighting[i] = probes_logit(probes, i, features);
    logits_to_sighting(probes->lexicon, sighting);
}

static void measure_features(struct probe_set *probes, const float *features, size_t rows)
{
    size_t width = probes->width;
    float *means = probes->scaling, *scales = probes->scaling + width, typical = 0;
    for (size_t row = 0; row < rows; row++)
        vector_add(means, 1 / (float)rows, features + row * width, width);
    for (size_t row = 0; row < rows; row++)
        for (size_t i = 0; i < width; i++)
            scales[i] += powf(features[row * width + i] - means[i], 2) / (float)rows;
    for (size_t i = 0; i < width; i++)
        typical += scales[i] / (float)width;
    for (size_t i = 0; i < width; i++) /* a nearly constant feature is not blown up */
        scales[i] = 1 / sqrtf(scales[i] + 0.05f * typical + 1e-6f);
}

/* 0 or 1, or -1 if the case is not annotated. */
static int target_of(const struct lesson *lesson, size_t row, size_t probe)
{
    size_t concepts = (size_t)lesson->lexicon->count;
    return probe < concepts ? lesson_findings(lesson, row)[probe]
                            : lesson->labels[row] == (int)(probe - concepts);
}

struct curve {
    double slope, offset;
};

/* Newton's method, with targets pulled in by half a case so that a perfect probe has a finite
 * slope. The slope is never negative: leaving a case out lowers the mean against its own target,
 * which would otherwise pass for information. */
static struct curve calibrate(const struct lesson *lesson, size_t probe, const float *outputs)
{
    double counts[2] = {0};
    for (size_t row = 0; row < lesson->train; row++)
        if (target_of(lesson, row, probe) >= 0)
            counts[target_of(lesson, row, probe)]++;
    double targets[2] = {0.5 / (counts[0] + 1), 1 - 0.5 / (counts[1] + 1)};
    struct curve flat = {0, log((counts[1] + 0.5) / (counts[0] + 0.5))}, curve = flat;
    for (int step = 0; step < 30; step++) {
        double along = 0, across = 0, xx = 1e-3, x1 = 0, ones = 1e-3;
        for (size_t row = 0; row < lesson->train; row++) {
            int target = target_of(lesson, row, probe);
            if (target < 0)
                continue;
            double x = outputs[row], share = sigmoid((float)(curve.slope * x + curve.offset));
            double miss = targets[target] - share,
                   curvature = MAX(share * (1 - share), fabs(miss) / 4);
            along += miss * x;
            across += miss;
            xx += curvature * x * x;
            x1 += curvature * x;
            ones += curvature;
        }
        double determinant = xx * ones - x1 * x1,
               change = (ones * along - x1 * across) / determinant;
        curve.slope += change;
        curve.offset += (xx * across - x1 * along) / determinant;
        if (fabs(change) < 1e-3 * fabs(curve.slope))
            break;
    }
    return curve.slope > 0 ? curve : flat;
}

/* Probes at one penalty, or the best so far. */
struct trial {
    struct probe_set *probes;
    float *logits; /* [lesson->count][sighting_width] */
};

/* Returns the squared error of the probabilities on the training cases, each left out in turn. */
static float fit_probe(const struct lesson *lesson, const struct ridge *ridge,
                       const float *features, size_t probe, struct trial trial)
{
    size_t width = trial.probes->width, stride = sighting_width(lesson->lexicon);
    g_autofree float *targets = g_new(float, lesson->train);
    g_autofree float *outputs = g_new(float, lesson->train);
    for (size_t row = 0; row < lesson->train; row++) {
        int target = target_of(lesson, row, probe);
        targets[row] = target < 0 ? lesson->prior[probe] : (float)target;
    }
    float *weights = probes_weights(trial.probes, probe), error = 0;
    ridge_fit(ridge, targets, weights, outputs);
    struct curve curve = calibrate(lesson, probe, outputs);
    for (size_t i = 0; i <= width; i++)
        weights[i] *= (float)curve.slope;
    weights[width] += (float)curve.offset;
    for (size_t row = 0; row < lesson->train; row++) {
        float logit = trial.logits[row * stride + probe] =
            (float)(curve.slope * outputs[row] + curve.offset);
        error += powf(sigmoid(logit) - targets[row], 2);
    }
    for (size_t row = lesson->train; row < lesson->count; row++)
        trial.logits[row * stride + probe] =
            probes_logit(trial.probes, probe, features + row * width);
    return error;
}

static void keep_probe(const struct lesson *lesson, size_t probe, struct trial from,
                       struct trial to)
{
    size_t stride = sighting_width(lesson->lexicon);
    memcpy(probes_weights(to.probes, probe), probes_weights(from.probes, probe),
           (to.probes->width + 1) * sizeof(float));
    for (size_t row = 0; row < lesson->count; row++)
        to.logits[row * stride + probe] = from.logits[row * stride + probe];
}

static struct merit black_box_merit(const struct lesson *lesson, const float *logits)
{
    const struct lexicon *lexicon = lesson->lexicon;
    size_t classes = (size_t)lexicon->class_count;
    g_autofree float *scores = vector_create(lesson->count, classes);
    for (size_t row = lesson->train; row < lesson->count; row++) {
        memcpy(scores + row * classes, logits + row * sighting_width(lexicon) + lexicon->count,
               classes * sizeof *scores);
        logits_to_evidence(scores + row * classes, lexicon->class_count);
    }
    return lesson_merit(lesson, scores, lesson->train);
}

static void try_penalties(const struct lesson *lesson, const float *features, struct trial best)
{
    size_t concepts = (size_t)lesson->lexicon->count, count = sighting_width(lesson->lexicon);
    g_autoptr(Ridge) ridge = ridge_create(features, lesson->train, best.probes->width);
    g_autoptr(Probes) probes = probes_copy(best.probes);
    g_autofree float *logits = vector_create(lesson->count, count);
    struct trial trial = {probes, logits};
    float least_errors[LEXICON_MAX_CONCEPTS] = {0};
    struct merit best_merit = {-1, 0};
    for (size_t step = 0; step < G_N_ELEMENTS(penalties); step++) {
        ridge_penalise(ridge, penalties[step] * (float)probes->width);
        for (size_t probe = 0; probe < count; probe++) {
            float error = fit_probe(lesson, ridge, features, probe, trial);
            if (probe < concepts && (step == 0 || error < least_errors[probe])) {
                least_errors[probe] = error;
                keep_probe(lesson, probe, trial, best);
            }
        }
        struct merit merit = black_box_merit(lesson, logits);
        if (!merit_exceeds(merit, best_merit))
            continue;
        best_merit = merit;
        for (size_t probe = concepts; probe < count; probe++)
            keep_probe(lesson, probe, trial, best);
    }
}

struct probe_set *probes_fit(const struct lesson *lesson, float *features, size_t width,
                             float *sightings)
{
    struct probe_set *probes = probes_create(lesson->lexicon, width);
    measure_features(probes, features, lesson->train);
    for (size_t row = 0; row < lesson->count; row++)
        probes_standardise(probes, features + row * width);
    try_penalties(lesson, features, (struct trial){probes, sightings});
    for (size_t row = 0; row < lesson->count; row++)
        logits_to_sighting(lesson->lexicon, sightings + row * sighting_width(lesson->lexicon));
    return probes;
}
