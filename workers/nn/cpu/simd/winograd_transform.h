/* The transforms of Winograd's method, for kernels of 3 and of 5, on a vector of channels.
 *
 * Along one axis, a correlation y[i] = sum_j g[j] d[i + j] is
 *
 *     y = gather(scale * evaluate(g) * analyse(d))
 *
 * with one multiplication for each sample of d, at the points 0, 1, -1, 2, -2, (1/2, -1/2,)
 * infinity. `evaluate` takes its argument as a polynomial's coefficients, and `gather` is its
 * transpose. The roles of y and g are symmetric, so the same three steps give the gradient of g.
 */
#ifndef WORKERS_NN_CPU_SIMD_WINOGRAD_TRANSFORM_H
#define WORKERS_NN_CPU_SIMD_WINOGRAD_TRANSFORM_H

#include "workers/nn/cpu/conv.h"
#include "workers/nn/cpu/simd/vector.h"

enum { MOST_POINTS = WINOGRAD_ACROSS };

struct extent {
    int rows, columns;
};

INLINE struct extent tile_extent(const int kernel)
{
    return (struct extent){WINOGRAD_TILE_HEIGHT, WINOGRAD_ACROSS - kernel + 1};
}

INLINE struct extent patch_extent(const int kernel)
{
    return (struct extent){WINOGRAD_TILE_HEIGHT + kernel - 1, WINOGRAD_ACROSS};
}

/* The positive point of a pair, raised to a power. */
INLINE float point_power(const int pair, const int power)
{
    float whole = (float)(1 << power);
    return pair == 0 ? 1 : pair == 1 ? whole : 1 / whole;
}

INLINE float point_scale(const int points, const int point)
{
    static const float six[] = {1 / 4.0f, -1 / 6.0f, 1 / 24.0f, 1};
    static const float eight[] = {-1, -2 / 9.0f, 1 / 90.0f, 32 / 45.0f, 1};
    return (points == 6 ? six : eight)[(point + 1) / 2];
}

/* `terms` coefficients -> `points` values. */
INLINE void evaluate(const vector *in, vector *out, const int terms, const int points)
{
    out[0] = in[0];
    UNROLLED
    for (int pair = 0; pair < points / 2 - 1; pair++) {
        vector even = in[0], odd = in[1];
        UNROLLED
        for (int i = 2; i < terms; i++)
            if (i % 2)
                odd += point_power(pair, i - 1) * in[i];
            else
                even += point_power(pair, i) * in[i];
        out[2 * pair + 1] = even + point_power(pair, 1) * odd;
        out[2 * pair + 2] = even - point_power(pair, 1) * odd;
    }
    out[points - 1] = in[terms - 1];
}

/* `points` values -> `terms` sums. */
INLINE void gather(const vector *in, vector *out, const int terms, const int points)
{
    UNROLLED
    for (int i = 0; i < terms; i++) {
        vector sum = i % 2 ? in[1] - in[2] : in[1] + in[2];
        UNROLLED
        for (int pair = 1; pair < points / 2 - 1; pair++) {
            vector plus = in[2 * pair + 1], minus = in[2 * pair + 2];
            sum += point_power(pair, i) * (i % 2 ? plus - minus : plus + minus);
        }
        out[i] = i == 0 ? sum + in[0] : i == terms - 1 ? sum + in[points - 1] : sum;
    }
}

/* `points` samples -> as many values. A point's weights are the coefficients of the polynomial
 * whose roots are all the other finite points. */
INLINE void analyse(const vector *in, vector *out, const int points)
{
    vector lines[MOST_POINTS];
    UNROLLED
    for (int odd = 0; odd < 2; odd++) {
        const vector *end = in + odd, *d = in + 2 - odd;
        if (points == 6) {
            out[5 * odd] = end[4] + 4 * end[0] - 5 * end[2];
            lines[odd] = d[2] - 4 * d[0];
            lines[2 + odd] = d[2] - d[0];
        } else {
            out[7 * odd] = end[6] - end[0] + 5.25f * (end[2] - end[4]);
            lines[odd] = d[4] + d[0] - 4.25f * d[2];
            lines[2 + odd] = d[4] + 0.25f * d[0] - 1.25f * d[2];
            lines[4 + odd] = d[4] + 4 * d[0] - 5 * d[2];
        }
    }
    UNROLLED
    for (int pair = 0; pair < points / 2 - 1; pair++) {
        out[2 * pair + 1] = lines[2 * pair] + point_power(pair, 1) * lines[2 * pair + 1];
        out[2 * pair + 2] = lines[2 * pair] - point_power(pair, 1) * lines[2 * pair + 1];
    }
}

enum transform { EVALUATE, GATHER, ANALYSE };

INLINE void transform_line(const vector *in, vector *out, const enum transform transform,
                           const int terms, const int points)
{
    if (transform == EVALUATE)
        evaluate(in, out, terms, points);
    else if (transform == GATHER)
        gather(in, out, terms, points);
    else
        analyse(in, out, points);
}

/* Transforms a rectangle along both axes. `read` and `write` are always inlined. */
INLINE void transform_both(const void *from, vector (*read)(const void *, int, int), const void *to,
                           void (*write)(const void *, int, int, vector),
                           const enum transform transform, const struct extent terms,
                           const int kernel)
{
    const struct extent points = patch_extent(kernel);
    const struct extent before = transform == EVALUATE ? terms : points;
    const struct extent after = transform == GATHER ? terms : points;
    vector halfway[MOST_POINTS][MOST_POINTS], in[MOST_POINTS], out[MOST_POINTS];
    UNROLLED
    for (int column = 0; column < before.columns; column++) {
        UNROLLED
        for (int row = 0; row < before.rows; row++)
            in[row] = read(from, row, column);
        transform_line(in, halfway[column], transform, terms.rows, points.rows);
    }
    UNROLLED
    for (int row = 0; row < after.rows; row++) {
        UNROLLED
        for (int column = 0; column < before.columns; column++)
            in[column] = halfway[column][row];
        transform_line(in, out, transform, terms.columns, points.columns);
        UNROLLED
        for (int column = 0; column < after.columns; column++)
            write(to, row, column, out[column]);
    }
}

#endif
