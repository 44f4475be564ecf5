/* Convolution in a frozen graph, whose layers are too wide for their weights to stay in the cache.
 *
 * The filter is cut into slabs of rows, and each slab into panels of columns, which are stored in
 * the order of their use. One panel is fetched while the one before it meets a block of pixels.
 */
#include "workers/nn/cpu/simd/simd.h"

enum { PANEL_COLUMNS = LANES == 16 ? 64 : LANES == 8 ? 32 : 512, SLAB_ROWS = 384 };

/* A filter this small does stay in the cache. The pixels then pass it in small blocks, and it is
 * they that are fetched ahead. */
enum { RESIDENT_WEIGHTS = 128 * 1024, RESIDENT_PIXELS = 48 };

/* The size of the next piece, when what is `left` is cut into nearly equal multiples of `unit`. */
static int next_piece(int left, int most, int unit)
{
    int pieces = (left + most - 1) / most;
    return MIN(left, ((left + pieces - 1) / pieces + unit - 1) / unit * unit);
}

static void prepare(const struct nn_layer *layer, const float *weights, float *filter,
                    float *reverse, float *scratch)
{
    (void)reverse, (void)scratch;
    int rows = nn_layer_rows(layer);
    for (int top = 0, depth; top < rows; top += depth) {
        depth = next_piece(rows - top, SLAB_ROWS, 16);
        for (int column = 0; column < layer->outputs; column += PANEL_COLUMNS) {
            int width = MIN(PANEL_COLUMNS, layer->outputs - column);
            for (int row = top; row < top + depth; row++, filter += width)
                memcpy(filter, weights + (size_t)row * layer->outputs + column,
                       width * sizeof *filter);
        }
    }
}

static int patch_size(const struct cpu_conv *conv)
{
    return conv->kernel * conv->kernel * conv->in.channels;
}

/* With `pixels` NULL, it is the panels that are fetched ahead. */
static void forward_block(const struct cpu_conv *conv, int first, int count,
                          struct lookahead *pixels)
{
    int outputs = conv->out.channels, size = patch_size(conv);
    const float *patches = simd_patches(conv, first, count), *panel = conv->filter;
    const float *end = panel + (size_t)size * outputs;
    for (int top = 0, depth; top < size; top += depth) {
        depth = next_piece(size - top, SLAB_ROWS, 16);
        const float *addend = top > 0 ? conv->y : conv->residual;
        for (int column = 0; column < outputs; column += PANEL_COLUMNS) {
            int width = MIN(PANEL_COLUMNS, outputs - column), floats = depth * width;
            size_t at = (size_t)first * outputs + column;
            struct lookahead next = {
                {{panel + floats < end ? panel + floats : conv->filter, floats}}};
            simd_multiply(&(struct product){.rows = count,
                                            .columns = width,
                                            .depth = depth,
                                            .a = patches + top,
                                            .a_pitch = size,
                                            .b = panel,
                                            .b_pitch = width,
                                            .c = conv->y + at,
                                            .c_pitch = outputs,
                                            .bias = top == 0 ? conv->bias + column : NULL,
                                            .addend = addend ? addend + at : NULL,
                                            .relu = conv->settings.relu && top + depth == size,
                                            .ahead = pixels ? pixels : &next});
            panel += floats;
        }
    }
}

/* The memory that a block of pixels will use, as far as it is consecutive. */
static struct lookahead memory_of(const struct cpu_conv *conv, int first, int count)
{
    ptrdiff_t inputs = conv->in.channels, outputs = conv->out.channels;
    struct lookahead ahead = {{{conv->y + first * outputs, count * outputs}}};
    if (conv->residual)
        ahead.stretches[1] = (struct stretch){conv->residual + first * outputs, count * outputs};
    if (nn_rows(conv->in) == nn_rows(conv->out))
        ahead.stretches[2] = (struct stretch){conv->x + first * inputs, count * inputs};
    return ahead;
}

static void forward(const struct cpu_conv *conv)
{
    bool resident = (size_t)patch_size(conv) * conv->out.channels <= RESIDENT_WEIGHTS;
    for (int first = 0, rows = nn_rows(conv->out), count; first < rows; first += count) {
        count = next_piece(rows - first, resident ? RESIDENT_PIXELS : PANEL_PIXELS, 6);
        struct lookahead next = memory_of(conv, first + count, MIN(count, rows - first - count));
        forward_block(conv, first, count, resident ? &next : NULL);
    }
}

const struct cpu_method simd_panels = {.prepare = prepare, .forward = forward};
