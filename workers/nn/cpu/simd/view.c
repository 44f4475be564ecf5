/* The augmented view of an image, one axis at a time: the stored rows under a row of cells are
 * blended with whole vectors, and then each pixel is one short vector. */
#include "workers/nn/cpu/simd/simd.h"
#include "workers/nn/ops/source.h"

/* Three colours and a spare lane. The spare of the last pixel lands just past the tensor. */
typedef float pixel __attribute__((vector_size(16), aligned(4)));

/* A column of the view. */
struct column {
    float share;
    int source; /* in a blended row */
    int offset; /* in a row of cells */
};

static void blend_row(const struct nn_call *call, int y, int width, int height, float *blended)
{
    struct view_tap tap = view_tap(call->sample, 1, y, height);
    const uint8_t *low = call->rgb + tap.low * width * 3, *high = call->rgb + tap.high * width * 3;
    int size = 3 * width, i = 0;
    for (; i + LANES <= size; i += LANES) {
        vector upper = vector_load_bytes(low + i);
        vector_store(blended + i, upper + (vector_load_bytes(high + i) - upper) * tap.share);
    }
    for (; i < size; i++)
        blended[i] = (float)low[i] + (float)(high[i] - low[i]) * tap.share;
    vector_store(blended + size, (vector){0}); /* the last column's neighbour, of share 0 */
}

INLINE void fill_cells(const struct nn_sample *sample, const struct column *restrict columns,
                       int cells, const float *blended, size_t pitch, float *restrict out,
                       const int fold)
{
    pixel gain = {sample->gain[0], sample->gain[1], sample->gain[2]};
    pixel offset = {sample->offset[0], sample->offset[1], sample->offset[2]};
    for (; cells > 0; cells--, columns += fold)
        for (int y = 0; y < fold; y++)
            for (int x = 0; x < fold; x++, out += 3) {
                const float *from = blended + y * pitch + columns[x].source;
                pixel left = *(const pixel *)from, right = *(const pixel *)(from + 3);
                *(pixel *)out = (left + (right - left) * columns[x].share) * gain + offset;
            }
}

static void paint(const struct nn_call *call, struct nn_patch patch, const struct column *columns)
{
    struct nn_shape view = call->out[0].shape;
    int fold = call->op->view.fold, right = MIN(patch.right, view.width * fold);
    for (int y = MAX(patch.top, 0); y < MIN(patch.bottom, view.height * fold); y++) {
        float *row = call->out[0].values + view_offset(0, y, fold, view);
        for (int x = MAX(patch.left, 0); x < right; x++)
            memcpy(row + columns[x].offset, patch.colour, sizeof patch.colour);
    }
}

void simd_view(const struct nn_call *call, float *scratch)
{
    struct nn_shape view = call->out[0].shape;
    int fold = call->op->view.fold, width = view.width * fold;
    size_t pitch = cpu_view_pitch(width);
    struct column *columns = (struct column *)(scratch + fold * pitch);
    for (int x = 0; x < width; x++) {
        struct view_tap tap = view_tap(call->sample, 0, x, width);
        columns[x] = (struct column){tap.share, 3 * tap.low, view_offset(x, 0, fold, view)};
    }
    for (int row = 0; row < view.height; row++) {
        for (int y = 0; y < fold; y++)
            blend_row(call, row * fold + y, width, view.height * fold, scratch + y * pitch);
        float *out = call->out[0].values + row * view.width * view.channels;
        if (fold == 4)
            fill_cells(call->sample, columns, view.width, scratch, pitch, out, 4);
        else
            fill_cells(call->sample, columns, view.width, scratch, pitch, out, fold);
    }
    for (int i = 0; i < call->sample->patch_count; i++)
        paint(call, call->sample->patches[i], columns);
}
