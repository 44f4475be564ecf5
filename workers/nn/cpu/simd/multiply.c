/* Matrix products. The matrices here are small and already in the cache, so nothing is packed: a
 * block of c stays in registers while a's entries are broadcast against b's rows. */
#include "workers/nn/cpu/blas.h"
#include "workers/nn/cpu/simd/simd.h"

#if SIMD_USES_BLAS

void simd_multiply(const struct product *product)
{
    blas_multiply(product, product->addend == product->c);
    const float *addend = product->addend == product->c ? NULL : product->addend;
    for (int row = 0; row < product->rows && (addend || product->bias || product->relu); row++)
        for (int column = 0; column < product->columns; column += LANES) {
            size_t at = row * product->c_pitch + column;
            vector sum = vector_load(product->c + at);
            if (product->bias)
                sum += vector_load(product->bias + column);
            if (addend)
                sum += vector_load(addend + at);
            vector_store_first(product->c + at, product->relu ? vector_relu(sum) : sum,
                               product->columns - column);
        }
}

#else

/* The largest block, in rows and in vectors: AVX-512 has 32 registers and AVX2 has 16. */
enum { MOST_ROWS = 8, MOST_VECTORS = LANES == 16 ? 4 : 2, LINE = 16 };

/* Returns where to fetch `lines` cache lines from, or NULL. */
INLINE const float *take_lines(struct lookahead *ahead, int lines)
{
    for (int i = 0; ahead && i < LOOKAHEAD_STRETCHES; i++) {
        struct stretch *stretch = &ahead->stretches[i];
        if (stretch->count > 0) {
            stretch->count -= lines * LINE;
            stretch->start += lines * LINE;
            return stretch->start - lines * LINE;
        }
    }
    return NULL;
}

INLINE void multiply_block(const struct product *product, int row, int column, const int rows,
                           const int vectors, const bool ragged)
{
    size_t across = product->transposed ? 1 : product->a_pitch;
    size_t along = product->transposed ? product->a_pitch : 1;
    size_t b_pitch = product->b_pitch, c_pitch = product->c_pitch, at = row * c_pitch + column;
    const float *a = product->a + row * across, *b = product->b + column;
    vector sums[MOST_ROWS][MOST_VECTORS];
    UNROLLED
    for (int v = 0; v < vectors; v++) {
        vector bias = product->bias ? vector_load(product->bias + column + v * LANES) : (vector){0};
        UNROLLED
        for (int r = 0; r < rows; r++)
            sums[r][v] = bias;
    }

    const float *next = take_lines(product->ahead, product->depth);
    size_t advance = next ? LINE : 0;
    next = next ? next : b;
    for (int k = product->depth; k > 0; k--, a += along, b += b_pitch, next += advance) {
        __builtin_prefetch(next, 0, 2);
        UNROLLED
        for (int r = 0; r < rows; r++) {
            UNROLLED
            for (int v = 0; v < vectors; v++)
                sums[r][v] += a[r * across] * vector_load(b + v * LANES);
        }
    }

    const float *addend = product->addend;
    float *c = product->c + at;
    bool relu = product->relu;
    UNROLLED
    for (int r = 0; r < rows; r++) {
        UNROLLED
        for (int v = 0; v < vectors; v++) {
            vector sum = sums[r][v];
            if (addend)
                sum += vector_load(addend + at + r * c_pitch + v * LANES);
            vector_store_first(c + r * c_pitch + v * LANES, relu ? vector_relu(sum) : sum,
                               ragged ? product->columns - column : LANES);
        }
    }
}

INLINE void multiply_panel(const struct product *product, int column, const int vectors,
                           const bool ragged)
{
    const int tall = vectors == MOST_VECTORS ? 6 : MOST_ROWS;
    int row = 0, rows = product->rows;
    /* Two blocks of four rows are quicker than one of six and two of one. */
    for (; rows - row >= tall && rows - row != tall + 2; row += tall)
        multiply_block(product, row, column, tall, vectors, ragged);
    for (; rows - row >= 4; row += 4)
        multiply_block(product, row, column, 4, vectors, ragged);
    for (; row < rows; row++)
        multiply_block(product, row, column, 1, vectors, ragged);
}

void simd_multiply(const struct product *product)
{
    for (int column = 0, vectors; column < product->columns; column += vectors * LANES) {
        int whole = (product->columns - column) / LANES;
        vectors = whole == MOST_VECTORS + 1 ? MOST_VECTORS - 1 : CLAMP(whole, 1, MOST_VECTORS);
        if (vectors == MOST_VECTORS)
            multiply_panel(product, column, MOST_VECTORS, false);
#if LANES == 16
        else if (vectors == 3)
            multiply_panel(product, column, 3, false);
        else if (vectors == 2)
            multiply_panel(product, column, 2, false);
#endif
        else
            multiply_panel(product, column, 1, true);
    }
}

#endif
