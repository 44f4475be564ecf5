/* Convolution of any shape as a matrix product. The patches under a few output pixels are copied
 * into rows, unless the input already is those rows. The filter is the weights as they are stored.
 */
#include "workers/nn/cpu/simd/simd.h"

static int patch_size(const struct cpu_conv *conv)
{
    return conv->kernel * conv->kernel * conv->in.channels;
}

static bool is_pointwise(const struct cpu_conv *conv)
{
    return conv->kernel == 1 && conv->settings.stride == 1 && conv->settings.pad == 0;
}

/* Whether each pixel of the input lies in exactly one patch. */
static bool is_tiled(const struct cpu_conv *conv)
{
    int kernel = conv->kernel;
    return conv->settings.stride == kernel && conv->settings.pad == 0 &&
           conv->in.width % kernel == 0 && conv->in.height % kernel == 0;
}

enum movement { GATHER, SCATTER, SCATTER_ADDING };

/* Moves the part of a patch's line from `begin` to `end` that lies in the image. */
INLINE void move_line(float *line, int size, const struct cpu_conv *conv, ptrdiff_t source,
                      int begin, int end, const enum movement movement)
{
    if (movement == GATHER && end - begin < size)
        memset(line, 0, size * sizeof *line);
    for (int i = begin; i < end; i += LANES)
        if (movement == GATHER)
            vector_store_first(line + i, vector_load(conv->x + (source + i)), end - i);
        else if (movement == SCATTER)
            vector_store_first(conv->dx + (source + i), vector_load(line + i), end - i);
        else
            vector_store_first(conv->dx + (source + i),
                               vector_load(conv->dx + (source + i)) + vector_load(line + i),
                               end - i);
}

/* Copies the patches of some output pixels from x into the scratch, or from it to dx. */
INLINE void move_patches(const struct cpu_conv *conv, int first, int count,
                         const enum movement movement)
{
    struct nn_shape in = conv->in, out = conv->out;
    int kernel = conv->kernel, size = kernel * in.channels;
    int x = first % out.width, y = first / out.width % out.height;
    int plane = first / out.width / out.height;
    for (float *line = conv->scratch; count > 0; count--) {
        int left = x * conv->settings.stride - conv->settings.pad;
        int top = y * conv->settings.stride - conv->settings.pad;
        int begin = MAX(0, -left) * in.channels, end = MIN(kernel, in.width - left) * in.channels;
        for (int row = top; row < top + kernel; row++, line += size) {
            ptrdiff_t source =
                (((ptrdiff_t)plane * in.height + row) * in.width + left) * in.channels;
            move_line(line, size, conv, source, begin, row >= 0 && row < in.height ? end : begin,
                      movement);
        }
        x = x + 1 < out.width ? x + 1 : 0;
        y += x == 0;
        plane += y == out.height;
        y = y < out.height ? y : 0;
    }
}

const float *simd_patches(const struct cpu_conv *conv, int first, int count)
{
    if (is_pointwise(conv))
        return conv->x + (size_t)first * conv->in.channels;
    move_patches(conv, first, count, GATHER);
    return conv->scratch;
}

/* The rows of an array that follow a block of output pixels. */
static struct stretch next_outputs(const struct cpu_conv *conv, const float *array, int next)
{
    ptrdiff_t count = MIN(DIRECT_ROWS, nn_rows(conv->out) - next), channels = conv->out.channels;
    return array && count > 0 ? (struct stretch){array + next * channels, count * channels}
                              : (struct stretch){0};
}

/* Roughly the part of the input that lies under those. */
static struct stretch next_inputs(const struct cpu_conv *conv, const float *array, int next)
{
    ptrdiff_t rows = nn_rows(conv->out), size = nn_size(conv->in);
    if (!array || next >= rows)
        return (struct stretch){0};
    ptrdiff_t begin = size * next / rows / CPU_SLACK * CPU_SLACK;
    return (struct stretch){array + begin, size * MIN(next + DIRECT_ROWS, rows) / rows - begin};
}

static void forward(const struct cpu_conv *conv)
{
    int rows = nn_rows(conv->out), outputs = conv->out.channels, size = patch_size(conv);
    for (int first = 0; first < rows; first += DIRECT_ROWS) {
        int count = MIN(DIRECT_ROWS, rows - first);
        size_t at = (size_t)first * outputs;
        struct lookahead ahead = {{next_inputs(conv, conv->x, first + count),
                                   next_outputs(conv, conv->y, first + count),
                                   next_outputs(conv, conv->residual, first + count)}};
        simd_multiply(&(struct product){.rows = count,
                                        .columns = outputs,
                                        .depth = size,
                                        .a = simd_patches(conv, first, count),
                                        .a_pitch = size,
                                        .b = conv->filter,
                                        .b_pitch = outputs,
                                        .c = conv->y + at,
                                        .c_pitch = outputs,
                                        .bias = conv->bias,
                                        .addend = conv->residual ? conv->residual + at : NULL,
                                        .relu = conv->settings.relu,
                                        .ahead = &ahead});
    }
}

static void backward_to_filter(const struct cpu_conv *conv, int first, int count,
                               struct lookahead *ahead)
{
    int outputs = conv->out.channels, size = patch_size(conv);
    simd_multiply(&(struct product){.rows = size,
                                    .columns = outputs,
                                    .depth = count,
                                    .a = simd_patches(conv, first, count),
                                    .a_pitch = size,
                                    .transposed = true,
                                    .b = conv->dy + (size_t)first * outputs,
                                    .b_pitch = outputs,
                                    .c = conv->d_filter,
                                    .c_pitch = outputs,
                                    .addend = conv->d_filter,
                                    .ahead = ahead});
}

static void backward_to_input(const struct cpu_conv *conv, int first, int count,
                              struct lookahead *ahead)
{
    int outputs = conv->out.channels, size = patch_size(conv);
    bool pointwise = is_pointwise(conv);
    float *d_patches = pointwise ? conv->dx + (size_t)first * size : conv->scratch;
    simd_multiply(
        &(struct product){.rows = count,
                          .columns = size,
                          .depth = outputs,
                          .a = conv->dy + (size_t)first * outputs,
                          .a_pitch = outputs,
                          .b = conv->reverse,
                          .b_pitch = size,
                          .c = d_patches,
                          .c_pitch = size,
                          .addend = pointwise && conv->settings.adds_to_input ? d_patches : NULL,
                          .ahead = ahead});
    if (pointwise)
        return;
    if (is_tiled(conv) && !conv->settings.adds_to_input)
        move_patches(conv, first, count, SCATTER);
    else
        move_patches(conv, first, count, SCATTER_ADDING);
}

static void backward(const struct cpu_conv *conv)
{
    int rows = nn_rows(conv->out);
    bool settles_first = conv->dx && conv->dx == conv->d_residual;
    if (settles_first)
        simd_settle(conv, 0, rows);
    if (conv->dx && !is_tiled(conv) && !conv->settings.adds_to_input)
        memset(conv->dx, 0, nn_size(conv->in) * sizeof(float));
    for (int first = 0; first < rows; first += DIRECT_ROWS) {
        int count = MIN(DIRECT_ROWS, rows - first);
        int next = first + count;
        struct lookahead ahead = {{next_inputs(conv, conv->x, next),
                                   next_outputs(conv, conv->settings.relu ? conv->y : NULL, next),
                                   next_outputs(conv, conv->dy, next),
                                   next_inputs(conv, conv->dx, next)}};
        if (!settles_first)
            simd_settle(conv, first, count);
        backward_to_filter(conv, first, count, &ahead);
        if (conv->dx)
            backward_to_input(conv, first, count, &ahead);
    }
}

static void prepare(const struct nn_layer *layer, const float *weights, float *filter,
                    float *reverse, float *scratch)
{
    (void)scratch;
    int rows = nn_layer_rows(layer);
    memcpy(filter, weights, sizeof(float) * rows * layer->outputs);
    if (reverse)
        simd_transpose(weights, reverse, rows, layer->outputs);
}

static void collect(const struct nn_layer *layer, float *d_filter, double *d_weights)
{
    simd_drain(d_filter, d_weights, (size_t)nn_layer_rows(layer) * layer->outputs);
}

const struct cpu_method simd_direct = {prepare, forward, backward, collect};
