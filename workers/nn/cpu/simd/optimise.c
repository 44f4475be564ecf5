/* The optimiser of ops/update.h, a layer at a time.
 *
 * A round of Muon multiplies X by a polynomial P of its Gram matrix G, which turns G into P G P.
 * So several rounds can be made on the small square matrices alone, and applied to X together.
 */
#include "workers/nn/cpu/simd/simd.h"

/* Rounding in G grows twelvefold a round, so G is made afresh after this many. */
enum { ROUNDS_ON_FIRST_GRAM = 2 };

enum { STRIP = 16 };

static struct update_state state_at(float *const blocks[NN_BLOCK_COUNT], size_t at)
{
    return (struct update_state){blocks[NN_WEIGHTS] + at, blocks[NN_AVERAGE] + at,
                                 blocks[NN_MOMENT] + at, blocks[NN_VARIANCE] + at};
}

static struct update_state state_after(struct update_state state, int count)
{
    return (struct update_state){state.weight + count, state.average + count, state.moment + count,
                                 state.variance + count};
}

/* Weights that are in use and lie together: all of a layer's, or one row's in its block. */
struct run {
    int begin, end;
};

static int run_count(const struct nn_layer *layer)
{
    return layer->blocks > 1 ? nn_layer_rows(layer) : 1;
}

static struct run run_at(const struct nn_layer *layer, int row)
{
    int blocks = layer->blocks, outputs = layer->outputs;
    if (blocks <= 1)
        return (struct run){0, nn_layer_rows(layer) * outputs};
    int block = row % layer->inputs * blocks / layer->inputs;
    return (struct run){row * outputs + (block * outputs + blocks - 1) / blocks,
                        row * outputs + ((block + 1) * outputs + blocks - 1) / blocks};
}

static void adam_run(struct nn_update update, float *const blocks[NN_BLOCK_COUNT], size_t offset,
                     struct run run, bool decays)
{
    struct update_state state = state_at(blocks, offset);
    const float *gradient = blocks[NN_GRADIENT] + offset;
    SIMD
    for (int i = run.begin; i < run.end; i++)
        adam_apply(&update, state_after(state, i), gradient[i], decays);
}

/* c = a' b, for [rows][side] matrices whose product is symmetric. Only the strips of it from the
 * diagonal on are computed. */
static void multiply_symmetric(const float *a, const float *b, float *c, int rows, int side)
{
    int strip = side % STRIP == 0 ? STRIP : side;
    for (int first = 0; first < rows; first += DIRECT_ROWS)
        for (int top = 0; top < side; top += strip) {
            float *part = c + top * side + top;
            simd_multiply(&(struct product){.rows = strip,
                                            .columns = side - top,
                                            .depth = MIN(DIRECT_ROWS, rows - first),
                                            .a = a + first * side + top,
                                            .a_pitch = side,
                                            .transposed = true,
                                            .b = b + first * side + top,
                                            .b_pitch = side,
                                            .c = part,
                                            .c_pitch = side,
                                            .addend = first > 0 ? part : NULL});
        }
    for (int top = 0; top < side; top += LANES)
        for (int left = (top / strip + 1) * strip; left < side; left += LANES)
            vector_transpose(c + top * side + left, side, c + left * side + top, side);
}

static void make_polynomial(const float *gram, float *polynomial, int side)
{
    multiply_symmetric(gram, gram, polynomial, side, side);
    SIMD
    for (int i = 0; i < side * side; i++)
        polynomial[i] = MUON_B * gram[i] + MUON_C * polynomial[i];
    for (int i = 0; i < side; i++)
        polynomial[i * side + i] += MUON_A;
}

/* Takes a [rows][side] matrix through some rounds. The square matrices are all polynomials of the
 * first G, so their products are symmetric. */
static void make_rounds(const float *x, float *result, int rows, int side, int rounds, float *work)
{
    size_t size = cpu_padded((size_t)side * side);
    float *gram = work, *polynomial = gram + size, *total = polynomial + size,
          *spare = total + size;
    multiply_symmetric(x, x, gram, rows, side);
    make_polynomial(gram, total, side);
    for (int round = 1; round < rounds; round++) {
        const float *last = round == 1 ? total : polynomial;
        multiply_symmetric(last, gram, spare, side, side);
        multiply_symmetric(spare, last, gram, side, side);
        make_polynomial(gram, polynomial, side);
        multiply_symmetric(total, polynomial, spare, side, side);
        float *grown = spare;
        spare = total;
        total = grown;
    }
    simd_multiply(&(struct product){.rows = rows,
                                    .columns = side,
                                    .depth = side,
                                    .a = x,
                                    .b = total,
                                    .c = result,
                                    .a_pitch = side,
                                    .b_pitch = side,
                                    .c_pitch = side});
}

/* Works in place, on the transpose if that has the smaller Gram matrix. */
static void orthogonalise(float *x, int rows, int columns, float *work)
{
    int side = MIN(rows, columns), length = MAX(rows, columns);
    float *other = work, *squares = work + cpu_padded((size_t)rows * columns);
    float *tall = rows < columns ? other : x, *halfway = rows < columns ? x : other;
    if (rows < columns)
        simd_transpose(x, tall, side, length);
    make_rounds(tall, halfway, length, side, ROUNDS_ON_FIRST_GRAM, squares);
    make_rounds(halfway, tall, length, side, MUON_ROUNDS - ROUNDS_ON_FIRST_GRAM, squares);
    if (rows < columns)
        simd_transpose(tall, x, length, side);
}

static void muon_layer(const struct nn_layer *layer, struct nn_update update,
                       float *const blocks[NN_BLOCK_COUNT], float *scratch)
{
    struct update_state state = state_at(blocks, layer->weights);
    const float *gradient = blocks[NN_GRADIENT] + layer->weights;
    int rows = nn_layer_rows(layer), size = rows * layer->outputs;
    float *x = scratch;
    if (layer->blocks > 1)
        memset(x, 0, size * sizeof *x);
    for (int r = 0; r < run_count(layer); r++) {
        struct run run = run_at(layer, r);
        SIMD
        for (int i = run.begin; i < run.end; i++)
            x[i] = muon_direction(&update, state.moment + i, gradient[i]);
    }
    float shrink = 1 / (sqrtf(value_dot(x, x, size)) + MUON_EPSILON), scale = muon_scale(layer);
    for (int i = 0; i < size; i++)
        x[i] *= shrink;
    orthogonalise(x, rows, layer->outputs, scratch + cpu_padded(size));
    for (int r = 0; r < run_count(layer); r++) {
        struct run run = run_at(layer, r);
        SIMD
        for (int i = run.begin; i < run.end; i++)
            muon_apply(&update, state_after(state, i), scale, x[i]);
    }
}

void simd_optimise(const struct nn_layer *layer, const struct nn_update *update,
                   float *const blocks[NN_BLOCK_COUNT], float *scratch)
{
    if (layer->muon)
        muon_layer(layer, *update, blocks, scratch);
    else
        for (int r = 0; r < run_count(layer); r++)
            adam_run(*update, blocks, layer->weights, run_at(layer, r), true);
    adam_run(*update, blocks, layer->bias, (struct run){0, layer->outputs}, false);
}
