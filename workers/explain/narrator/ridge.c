#include "workers/explain/narrator/ridge.h"

#include <string.h>

#include "workers/explain/vector.h"

struct ridge {
    const float *features;
    size_t rows, width;
    float *gram, *factor; /* [width][width], lower triangles; the factor is Cholesky's */
    float *leverages;     /* how much of each row's prediction comes from its own target */
};

struct ridge *ridge_create(const float *features, size_t rows, size_t width)
{
    struct ridge *ridge = g_new(struct ridge, 1);
    *ridge = (struct ridge){
        features,          rows, width, vector_create(width, width), vector_create(width, width),
        g_new(float, rows)};
    for (const float *row = features; row < features + rows * width; row += width)
        for (size_t i = 0; i < width; i++)
            vector_add(ridge->gram + i * width, row[i], row, i + 1);
    return ridge;
}

void ridge_destroy(struct ridge *ridge)
{
    if (!ridge)
        return;
    g_free(ridge->gram);
    g_free(ridge->factor);
    g_free(ridge->leverages);
    g_free(ridge);
}

/* Divides the first `count` values by the factor's leading block, in place. */
static void solve_forward(const struct ridge *ridge, float *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const float *row = ridge->factor + i * ridge->width;
        values[i] = (values[i] - vector_dot(row, values, i)) / row[i];
    }
}

static void solve_backward(const struct ridge *ridge, float *values)
{
    for (size_t i = ridge->width; i-- > 0;) {
        const float *row = ridge->factor + i * ridge->width;
        values[i] /= row[i];
        vector_add(values, -values[i], row, i);
    }
}

void ridge_penalise(struct ridge *ridge, float penalty)
{
    size_t width = ridge->width;
    for (size_t i = 0; i < width; i++) {
        float *row =
            memcpy(ridge->factor + i * width, ridge->gram + i * width, width * sizeof *row);
        solve_forward(ridge, row, i);
        row[i] = sqrtf(penalty + MAX(row[i] - vector_dot(row, row, i), 0));
    }
    g_autofree float *whitened = g_new(float, width);
    for (size_t row = 0; row < ridge->rows; row++) {
        memcpy(whitened, ridge->features + row * width, width * sizeof *whitened);
        solve_forward(ridge, whitened, width);
        ridge->leverages[row] =
            MIN(vector_dot(whitened, whitened, width) + 1 / (float)ridge->rows, 0.999f);
    }
}

void ridge_fit(const struct ridge *ridge, const float *target, float *weights, float *left_out)
{
    size_t width = ridge->width;
    memset(weights, 0, (width + 1) * sizeof *weights);
    for (size_t row = 0; row < ridge->rows; row++) {
        weights[width] += target[row] / (float)ridge->rows;
        if (target[row] != 0)
            vector_add(weights, target[row], ridge->features + row * width, width);
    }
    solve_forward(ridge, weights, width);
    solve_backward(ridge, weights);
    for (size_t row = 0; row < ridge->rows; row++) {
        float fitted = vector_dot(weights, ridge->features + row * width, width) + weights[width];
        left_out[row] = target[row] - (target[row] - fitted) / (1 - ridge->leverages[row]);
    }
}
