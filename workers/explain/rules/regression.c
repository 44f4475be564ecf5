#include "workers/explain/rules/regression.h"

#include <string.h>

#include "base/wide.h"
#include "workers/explain/vector.h"

enum { MOST_ROUNDS = 25, SWEEPS = 4 };

/* A floor under the curvature, shared among the classes, keeps Newton's steps short where they are
 * separable. */
#define LEAST_CURVATURE 0.04f
/* A round that lowers the mean loss by about this little is the last. With many classes rounds
 * cost more, and the bar is higher. */
#define SETTLED 1e-6f

static void clear_column(void *column)
{
    g_free(((struct regression_column *)column)->values);
    g_free(((struct regression_column *)column)->weights);
}

struct regression *regression_create(const struct lesson *lesson)
{
    size_t classes = (size_t)lesson->lexicon->class_count;
    struct regression *regression = g_new(struct regression, 1);
    *regression = (struct regression){
        lesson, g_array_new(false, false, sizeof(struct regression_column)), g_new0(float, classes),
        vector_create(lesson->count, classes), g_new(double, lesson->train)};
    for (size_t row = 0; row < lesson->train; row++)
        regression->totals[row] = (double)classes;
    g_array_set_clear_func(regression->columns, clear_column);
    return regression;
}

void regression_destroy(struct regression *regression)
{
    if (!regression)
        return;
    g_array_unref(regression->columns);
    g_free(regression->bias);
    g_free(regression->scores);
    g_free(regression->totals);
    g_free(regression);
}

float *regression_add(struct regression *regression, float price)
{
    struct regression_column column = {g_new(float, regression->lesson->count),
                                       g_new0(float, regression->lesson->lexicon->class_count),
                                       price};
    g_array_append_val(regression->columns, column);
    return column.values;
}

bool regression_uses(const struct regression *regression, unsigned index)
{
    const float *weights = regression_column(regression, index)->weights;
    return vector_dot(weights, weights, (size_t)regression->lesson->lexicon->class_count) > 0;
}

void regression_drop(struct regression *regression, unsigned index)
{
    g_array_remove_index_fast(regression->columns, index);
}

int regression_first_class(const struct regression *regression)
{
    return regression->lesson->lexicon->class_count == 2;
}

void regression_residuals(const struct regression *regression, int label, float *residuals)
{
    const struct lesson *lesson = regression->lesson;
    int classes = lesson->lexicon->class_count;
    for (size_t row = 0; row < lesson->train; row++) {
        double share =
            exp((double)regression->scores[row * classes + label]) / regression->totals[row];
        residuals[row] = (float)((lesson->labels[row] == label) - MIN(share, 1));
    }
}

static void move_scores(struct regression *regression, int label, const float *change, float shift)
{
    const struct lesson *lesson = regression->lesson;
    for (size_t row = 0; row < lesson->count; row++) {
        float *score = &regression->scores[row * lesson->lexicon->class_count + label];
        float before = *score;
        *score += change[row] + shift;
        if (row < lesson->train)
            regression->totals[row] += exp((double)*score) - exp((double)before);
    }
}

/* The weighted least squares problem that stands for the loss of one class near its weights.
 * Columns are centred in it, or the bias and each group would take turns for a long time. */
struct parabola {
    size_t rows;
    float *residuals, *curvatures, *weighted;
    float *change; /* of the scores of all the lesson's rows */
    float total;   /* of the curvatures */
    float shift;   /* of the bias */
};

/* A column's mean and curvature in a parabola, which are measured when they are first needed. */
struct bend {
    bool measured;
    float mean, curvature;
};

/* Updates the training rows in one pass, as memory is what bounds the fit. */
WIDE static void take_step(const struct parabola *parabola, const float *restrict values,
                           float step, float centring)
{
    float *restrict residuals = parabola->residuals, *restrict change = parabola->change;
    const float *restrict curvatures = parabola->curvatures;
    for (size_t row = 0; row < parabola->rows; row++) {
        residuals[row] =
            residuals[row] - step * (curvatures[row] * values[row]) + centring * curvatures[row];
        change[row] += step * values[row];
    }
}

/* Moves one weight to its best value, and returns about how much that lowers the loss. */
static float descend(struct parabola *parabola, const struct lesson *lesson, const float *values,
                     struct bend *bend, float *weight, struct penalty penalty)
{
    size_t rows = parabola->rows;
    float slope = vector_dot(parabola->residuals, values, rows);
    if (*weight == 0 && fabsf(slope) <= penalty.l1)
        return 0;
    if (!bend->measured) {
        vector_multiply(parabola->weighted, parabola->curvatures, values, rows);
        bend->measured = true;
        bend->mean = vector_dot(parabola->curvatures, values, rows) / parabola->total;
        bend->curvature = vector_dot(parabola->weighted, values, rows) -
                          bend->mean * bend->mean * parabola->total;
    }
    float mean = bend->mean, curvature = bend->curvature;
    float pull = slope + MAX(curvature, 0) * *weight;
    float step =
        copysignf(MAX(fabsf(pull) - penalty.l1, 0), pull) / (MAX(curvature, 0) + penalty.l2) -
        *weight;
    *weight += step;
    parabola->shift -= step * mean;
    take_step(parabola, values, step, step * mean);
    vector_add(parabola->change + rows, step, values + rows, lesson->count - rows);
    return step * step * curvature;
}

static float improve_class(struct regression *regression, int label, struct penalty penalty,
                           struct parabola *parabola)
{
    const struct lesson *lesson = regression->lesson;
    regression_residuals(regression, label, parabola->residuals);
    float sum = parabola->total = 0, least = LEAST_CURVATURE / (float)lesson->lexicon->class_count;
    for (size_t row = 0; row < parabola->rows; row++) {
        float miss = fabsf(parabola->residuals[row]);
        parabola->total += parabola->curvatures[row] = MAX(miss * MAX(1 - miss, 0.25f), least);
        sum += parabola->residuals[row];
    }
    parabola->shift = sum / parabola->total;
    vector_add(parabola->residuals, -parabola->shift, parabola->curvatures, parabola->rows);
    memset(parabola->change, 0, lesson->count * sizeof *parabola->change);

    float gain = sum * parabola->shift;
    g_autofree struct bend *bends = g_new0(struct bend, regression->columns->len);
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        for (unsigned i = 0; i < regression->columns->len; i++) {
            struct regression_column *column = regression_column(regression, i);
            if (sweep == 0 || column->weights[label] != 0)
                gain +=
                    descend(parabola, lesson, column->values, &bends[i], &column->weights[label],
                            (struct penalty){penalty.l1 * column->price, penalty.l2});
        }
    }
    regression->bias[label] += parabola->shift;
    move_scores(regression, label, parabola->change, parabola->shift);
    return gain;
}

void regression_solve(struct regression *regression, struct penalty penalty)
{
    const struct lesson *lesson = regression->lesson;
    size_t rows = lesson->train;
    g_autofree float *memory = g_new0(float, 3 * rows + lesson->count);
    struct parabola parabola = {rows, memory, memory + rows, memory + 2 * rows,
                                .change = memory + 3 * rows};
    int rivals = lesson->lexicon->class_count - 1;
    float gain = INFINITY, settled = SETTLED * (float)rows * (float)MIN(rivals * rivals, 2000);
    for (int round = 0; round < MOST_ROUNDS && gain > settled; round++) {
        gain = 0;
        for (int label = regression_first_class(regression); label < lesson->lexicon->class_count;
             label++)
            gain += improve_class(regression, label, penalty, &parabola);
    }
}
