#include "workers/perception/linear_fit.h"

#include "base/wide.h"
#include "workers/nn/ops/concept_loss.h"
#include "workers/perception/concepts.h"
#include "workers/perception/lbfgs.h"

enum { RUN = 4 }; /* images that share one reading of the weights */

/* A number is fitted ten times as loosely as a category, whose loss saturates by itself. */
#define NUMBER_WEIGHT 0.1f
/* Below this share of its size, a feature's deviation is the rounding of half precision. */
#define LEAST_DEVIATION 1e-3

/* A point of the search is [outputs][inputs]: the features, then a constant for the bias. */
struct linear_fit {
    struct model *model;
    const struct features *features;
    const uint32_t *images;
    size_t count, inputs, outputs, width;
    int *columns;           /* of each output among the `width` of the heads */
    float *centres, *gains; /* of each feature */
    float *targets;         /* [count][width] */
    float *rows;            /* [RUN][inputs] */
    float *logits, *slopes; /* [RUN][width] */
    struct lbfgs *search;
};

static const nn_half *features_of(const struct linear_fit *fit, size_t image)
{
    return fit->features->values + fit->images[image] * (fit->inputs - 1);
}

/* The gains give a row a length of about 1, however many features there are. */
static void measure_features(struct linear_fit *fit)
{
    size_t size = fit->inputs - 1;
    g_autofree double *sums = g_new0(double, size), *squares = g_new0(double, size);
    for (size_t image = 0; image < fit->count; image++) {
        const nn_half *features = features_of(fit, image);
        for (size_t i = 0; i < size; i++) {
            double value = nn_from_half(features[i]);
            sums[i] += value;
            squares[i] += value * value;
        }
    }
    for (size_t i = 0; i < size; i++) {
        double mean = sums[i] / (double)fit->count;
        double variance = squares[i] / (double)fit->count - mean * mean;
        fit->centres[i] = (float)mean;
        fit->gains[i] = variance > pow(LEAST_DEVIATION * mean, 2)
                            ? (float)(1 / sqrt(variance * (double)size))
                            : 0;
    }
}

WIDEST static void standardise(const struct linear_fit *fit, size_t image, float *row)
{
    const nn_half *features = features_of(fit, image);
    const float *centres = fit->centres, *gains = fit->gains;
    size_t size = fit->inputs - 1;
    SIMD
    for (size_t i = 0; i < size; i++)
        row[i] = (nn_from_half(features[i]) - centres[i]) * gains[i];
    row[size] = 1;
}

/* One output of each of the RUN rows. */
WIDEST static void predict(const float *rows, size_t inputs, const float *weights, float *logits,
                           size_t width)
{
    float a = 0, b = 0, c = 0, d = 0;
    SIMD_SUM(a, b, c, d)
    for (size_t i = 0; i < inputs; i++) {
        a += weights[i] * rows[i];
        b += weights[i] * rows[inputs + i];
        c += weights[i] * rows[2 * inputs + i];
        d += weights[i] * rows[3 * inputs + i];
    }
    logits[0] = a;
    logits[width] = b;
    logits[2 * width] = c;
    logits[3 * width] = d;
}

WIDEST static void add_gradient(const float *rows, size_t inputs, const float *slopes, size_t width,
                                float *gradient)
{
    float a = slopes[0], b = slopes[width], c = slopes[2 * width], d = slopes[3 * width];
    SIMD
    for (size_t i = 0; i < inputs; i++)
        gradient[i] += a * rows[i] + b * rows[inputs + i] + c * rows[2 * inputs + i] +
                       d * rows[3 * inputs + i];
}

static double image_loss_of(const struct linear_fit *fit, size_t image)
{
    const struct nn_heads *heads = &fit->model->network.whole_heads;
    struct nn_concept_loss how = {(float)fit->model->recipe.smoothing, false};
    size_t place = image % RUN * fit->width;
    double loss = 0;
    for (int head = 0; head < heads->count; head++) {
        float weight = heads->widths[head] == NN_NUMERIC ? NUMBER_WEIGHT : 1;
        loss +=
            weight * concept_loss(how, heads, head, fit->logits + place,
                                  fit->targets + image * fit->width, weight, fit->slopes + place);
    }
    return loss;
}

/* The last run may be short. Its spare rows are stale, and have no slope. */
static double add_run(const struct linear_fit *fit, size_t first, const float *point,
                      float *gradient)
{
    size_t end = MIN(first + RUN, fit->count), inputs = fit->inputs;
    double loss = 0;
    for (size_t image = first; image < end; image++)
        standardise(fit, image, fit->rows + image % RUN * inputs);
    for (size_t o = 0; o < fit->outputs; o++)
        predict(fit->rows, inputs, point + o * inputs, fit->logits + fit->columns[o], fit->width);
    memset(fit->slopes, 0, sizeof(float) * RUN * fit->width);
    for (size_t image = first; image < end; image++)
        loss += image_loss_of(fit, image);
    for (size_t o = 0; o < fit->outputs; o++)
        add_gradient(fit->rows, inputs, fit->slopes + fit->columns[o], fit->width,
                     gradient + o * inputs);
    return loss;
}

static double evaluate(void *context, const float *point, float *gradient)
{
    const struct linear_fit *fit = context;
    float penalty = (float)fit->model->recipe.weight_decay;
    double loss = 0;
    for (size_t i = 0; i < fit->outputs * fit->inputs; i++) {
        gradient[i] = penalty * point[i];
        loss += gradient[i] * point[i] / 2;
    }
    for (size_t first = 0; first < fit->count; first += RUN)
        loss += add_run(fit, first, point, gradient);
    return loss;
}

struct linear_fit *linear_fit_create(struct model *model, const struct features *features,
                                     const uint32_t *images, const struct facts *labels,
                                     const float *weights)
{
    const struct nn_heads *heads = &model->network.whole_heads;
    size_t inputs = backbone_values(features->shape) + 1, width = nn_target_width(heads);
    struct linear_fit *fit = g_new(struct linear_fit, 1);
    *fit = (struct linear_fit){.model = model,
                               .features = features,
                               .images = images,
                               .count = labels->scene_count,
                               .inputs = inputs,
                               .width = width,
                               .columns = g_new(int, width),
                               .centres = g_new(float, inputs),
                               .gains = g_new(float, inputs),
                               .targets = g_new0(float, width * labels->scene_count),
                               .rows = g_new0(float, RUN *inputs),
                               .logits = g_new0(float, RUN *width),
                               .slopes = g_new0(float, RUN *width)};
    for (int head = 0; head < heads->count; head++)
        for (int value = 0; value < MAX(heads->widths[head], 1); value++)
            fit->columns[fit->outputs++] = head * heads->stride + value;
    for (size_t image = 0; image < fit->count; image++)
        concepts_to_target(model, CONCEPT_OF_IMAGE, facts_image(labels, image), weights,
                           fit->targets + image * width);
    measure_features(fit);
    fit->search = lbfgs_create(fit->outputs * inputs, evaluate, fit);
    return fit;
}

void linear_fit_destroy(struct linear_fit *fit)
{
    if (!fit)
        return;
    lbfgs_destroy(fit->search);
    g_free(fit->columns);
    g_free(fit->centres);
    g_free(fit->gains);
    g_free(fit->targets);
    g_free(fit->rows);
    g_free(fit->logits);
    g_free(fit->slopes);
    g_free(fit);
}

bool linear_fit_step(struct linear_fit *fit, double *loss)
{
    bool improving = lbfgs_step(fit->search);
    *loss = lbfgs_value(fit->search) / (double)fit->count;
    return improving;
}

void linear_fit_finish(const struct linear_fit *fit)
{
    const struct model *model = fit->model;
    const struct nn_layer *layer = model->network.graph.layers;
    size_t size = fit->inputs - 1;
    memset(model->weights, 0, sizeof(float) * model->network.graph.parameter_count);
    for (size_t o = 0; o < fit->outputs; o++) {
        const float *fitted = lbfgs_point(fit->search) + o * fit->inputs;
        float *column = model->weights + layer->weights + fit->columns[o];
        double bias = fitted[size];
        for (size_t i = 0; i < size; i++) {
            column[i * fit->width] = fitted[i] * fit->gains[i];
            bias -= (double)column[i * fit->width] * fit->centres[i];
        }
        model->weights[layer->bias + fit->columns[o]] = (float)bias;
    }
}
