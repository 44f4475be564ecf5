/* Convolution by Winograd's method, with a quarter of the multiplications for a 3 x 3 kernel and
 * under a sixth for 5 x 5. A batch of tiles is transformed into a spectrum, which has a
 * [tiles][channels] matrix for each point; each is multiplied by that point's matrix of the filter;
 * and the result is transformed back.
 *
 * The input's gradient is a convolution of dy with the flipped kernel. The flipped kernel's
 * gradient needs that same spectrum of dy, so the backward pass makes it once for both.
 */
#include "workers/nn/cpu/simd/simd.h"
#include "workers/nn/cpu/simd/winograd_transform.h"

/* One vector of channels in each of a spectrum's matrices. */
struct spectrum {
    float *values;
    size_t pitch;
    int points; /* along one axis */
};

INLINE float *spectrum_at(const struct spectrum *spectrum, int row, int column)
{
    return spectrum->values + (column * spectrum->points + row) * spectrum->pitch;
}

INLINE vector spectrum_read(const void *spectrum, int row, int column)
{
    return vector_load(spectrum_at(spectrum, row, column));
}

INLINE void spectrum_write(const void *spectrum, int row, int column, vector value)
{
    vector_store(spectrum_at(spectrum, row, column), value);
}

/* Some consecutive tiles of those that cover a tensor. */
struct tiles {
    int across, down, total;
    int first, count;
};

static struct tiles tiles_over(struct nn_shape shape)
{
    struct tiles tiles = {.across = (shape.width + WINOGRAD_TILE - 1) / WINOGRAD_TILE,
                          .down = (shape.height + WINOGRAD_TILE - 1) / WINOGRAD_TILE};
    tiles.total = shape.planes * tiles.down * tiles.across;
    return tiles;
}

/* Moves on to the next batch. Batches are of nearly equal size. */
static bool tiles_next(struct tiles *tiles)
{
    tiles->first += tiles->count;
    int left = tiles->total - tiles->first;
    int batches = (left + WINOGRAD_MOST_TILES - 1) / WINOGRAD_MOST_TILES;
    tiles->count = left > 0 ? MIN(left, (left / batches + 7) / 8 * 8) : 0;
    return left > 0;
}

/* A square of a tensor's pixels, which may reach over its edges. */
struct window {
    ptrdiff_t corner, row_pitch, channels;
    unsigned rows, columns; /* a bit for each that is inside */
};

INLINE unsigned bits_inside(int start, int extent)
{
    return ((1u << CLAMP(extent - start, 0, MOST_POINTS)) - 1) &
           ~((1u << CLAMP(-start, 0, MOST_POINTS)) - 1);
}

INLINE struct window window_of(struct nn_shape shape, const struct tiles *tiles, int tile, int pad)
{
    int index = tiles->first + tile, line = index / tiles->across, plane = line / tiles->down;
    int left = index % tiles->across * WINOGRAD_TILE - pad;
    int top = line % tiles->down * WINOGRAD_TILE - pad;
    return (struct window){
        .corner = (((ptrdiff_t)plane * shape.height + top) * shape.width + left) * shape.channels,
        .row_pitch = shape.width * shape.channels,
        .channels = shape.channels,
        .rows = bits_inside(top, shape.height),
        .columns = bits_inside(left, shape.width),
    };
}

INLINE bool window_has(const struct window *window, int row, int column)
{
    return __builtin_expect((window->rows & 1u << row) && (window->columns & 1u << column), 1);
}

INLINE ptrdiff_t window_at(const struct window *window, int row, int column)
{
    return window->corner + row * window->row_pitch + column * window->channels;
}

struct source {
    struct window window;
    const float *values;
};

INLINE vector source_read(const void *from, int row, int column)
{
    const struct source *source = from;
    if (!window_has(&source->window, row, column))
        return (vector){0};
    return vector_load(source->values + window_at(&source->window, row, column));
}

/* Where a spectrum goes back to: values = relu?(it + bias + addend). */
struct target {
    struct nn_shape shape;
    float *values;
    const float *bias, *addend;
    bool relu;
};

struct sink {
    struct window window;
    struct target target;
    vector bias;
    int lanes;
};

INLINE void sink_write(const void *to, int row, int column, vector value)
{
    const struct sink *sink = to;
    if (!window_has(&sink->window, row, column))
        return;
    ptrdiff_t at = window_at(&sink->window, row, column);
    value += sink->bias;
    if (sink->target.addend)
        value += vector_load(sink->target.addend + at);
    vector_store_first(sink->target.values + at, sink->target.relu ? vector_relu(value) : value,
                       sink->lanes);
}

INLINE void enter_as(const float *values, struct nn_shape shape, int pad, const struct tiles *tiles,
                     struct spectrum spectrum, const enum transform transform, const int points)
{
    for (int tile = 0; tile < tiles->count; tile++) {
        struct source source = {window_of(shape, tiles, tile, pad), values};
        struct spectrum to = {spectrum.values + tile * cpu_padded(shape.channels), spectrum.pitch,
                              points};
        for (int c = 0; c < shape.channels; c += LANES) {
            transform_square(&source, source_read, &to, spectrum_write, transform, WINOGRAD_TILE,
                             points);
            source.values += LANES;
            to.values += LANES;
        }
    }
}

/* Makes the spectrum of the patches under some tiles. */
static void analyse_tiles(const float *values, struct nn_shape shape, int pad,
                          const struct tiles *tiles, struct spectrum spectrum)
{
    if (spectrum.points == 6)
        enter_as(values, shape, pad, tiles, spectrum, ANALYSE, 6);
    else
        enter_as(values, shape, pad, tiles, spectrum, ANALYSE, 8);
}

/* Makes the spectrum of the tiles themselves. */
static void evaluate_tiles(const float *values, struct nn_shape shape, const struct tiles *tiles,
                           struct spectrum spectrum)
{
    if (spectrum.points == 6)
        enter_as(values, shape, 0, tiles, spectrum, EVALUATE, 6);
    else
        enter_as(values, shape, 0, tiles, spectrum, EVALUATE, 8);
}

INLINE void leave_as(struct spectrum spectrum, const struct tiles *tiles, struct target target,
                     const int points)
{
    int channels = target.shape.channels;
    for (int tile = 0; tile < tiles->count; tile++) {
        struct sink sink = {.window = window_of(target.shape, tiles, tile, 0), .target = target};
        struct spectrum from = {spectrum.values + tile * cpu_padded(channels), spectrum.pitch,
                                points};
        for (int c = 0; c < channels; c += LANES) {
            sink.bias = target.bias ? vector_load(target.bias + c) : (vector){0};
            sink.lanes = channels - c;
            transform_square(&from, spectrum_read, &sink, sink_write, GATHER, WINOGRAD_TILE,
                             points);
            from.values += LANES;
            sink.window.corner += LANES;
        }
    }
}

static void gather_tiles(struct spectrum spectrum, const struct tiles *tiles, struct target target)
{
    if (spectrum.points == 6)
        leave_as(spectrum, tiles, target, 6);
    else
        leave_as(spectrum, tiles, target, 8);
}

static struct spectrum scratch_spectrum(const struct cpu_conv *conv, const struct tiles *tiles)
{
    size_t pitch = winograd_pitch(tiles->count, MAX(conv->in.channels, conv->out.channels));
    return (struct spectrum){conv->scratch, pitch, WINOGRAD_TILE + conv->kernel - 1};
}

/* The lines of pixels under a batch of tiles, or under the batch after it. */
static struct stretch lines_under(const float *values, struct nn_shape shape, struct tiles tiles,
                                  bool next)
{
    if (!values || (next && !tiles_next(&tiles)))
        return (struct stretch){0};
    ptrdiff_t lines[2], line_size = shape.width * shape.channels;
    for (int end = 0; end < 2; end++) {
        int line = (tiles.first + end * (tiles.count + tiles.across - 1)) / tiles.across;
        lines[end] = line / tiles.down * shape.height +
                     MIN(line % tiles.down * WINOGRAD_TILE + next, shape.height);
    }
    return (struct stretch){values + lines[0] * line_size, (lines[1] - lines[0]) * line_size};
}

static void forward(const struct cpu_conv *conv)
{
    int inputs = conv->in.channels, outputs = conv->out.channels;
    int points = winograd_points(conv->kernel);
    ptrdiff_t pitch = winograd_filter_pitch(inputs, outputs), size = pitch - CPU_SLACK;
    for (struct tiles tiles = tiles_over(conv->out); tiles_next(&tiles);) {
        /* Each point's result replaces the input of the point before. */
        struct spectrum y = scratch_spectrum(conv, &tiles), x = y;
        x.values += x.pitch;
        analyse_tiles(conv->x, conv->in, conv->settings.pad, &tiles, x);
        struct lookahead ahead = {{{0},
                                   lines_under(conv->y, conv->out, tiles, false),
                                   lines_under(conv->x, conv->in, tiles, true)}};
        for (int point = 0; point < points; point++) {
            ahead.stretches[0] =
                (struct stretch){conv->filter + (point + 1) % points * pitch, size};
            simd_multiply(&(struct product){.rows = tiles.count,
                                            .columns = outputs,
                                            .depth = inputs,
                                            .a = x.values + point * x.pitch,
                                            .a_pitch = cpu_padded(inputs),
                                            .b = conv->filter + point * pitch,
                                            .b_pitch = cpu_padded(outputs),
                                            .c = y.values + point * y.pitch,
                                            .c_pitch = cpu_padded(outputs),
                                            .ahead = &ahead});
        }
        gather_tiles(
            y, &tiles,
            (struct target){conv->out, conv->y, conv->bias, conv->residual, conv->settings.relu});
    }
}

/* Adds to the filter's gradient, and replaces the spectrum of x with that of dx. */
static void multiply_backward(const struct cpu_conv *conv, struct spectrum x, struct spectrum dy,
                              int tiles, struct lookahead *ahead)
{
    int inputs = conv->in.channels, outputs = conv->out.channels;
    int points = winograd_points(conv->kernel);
    ptrdiff_t pitch = winograd_filter_pitch(inputs, outputs), size = pitch - CPU_SLACK;
    for (int point = 0; point < points; point++) {
        float *d_filter = conv->d_filter + point * pitch;
        const float *reverse = conv->reverse + point * pitch;
        const float *next = conv->d_filter + (point + 1) % points * pitch;
        ahead->stretches[0] = (struct stretch){conv->dx ? reverse : next, size};
        simd_multiply(&(struct product){.rows = inputs,
                                        .columns = outputs,
                                        .depth = tiles,
                                        .a = x.values + point * x.pitch,
                                        .a_pitch = cpu_padded(inputs),
                                        .transposed = true,
                                        .b = dy.values + point * dy.pitch,
                                        .b_pitch = cpu_padded(outputs),
                                        .c = d_filter,
                                        .c_pitch = cpu_padded(outputs),
                                        .addend = d_filter,
                                        .ahead = ahead});
        ahead->stretches[0] = (struct stretch){next, size};
        if (conv->dx)
            simd_multiply(&(struct product){.rows = tiles,
                                            .columns = inputs,
                                            .depth = outputs,
                                            .a = dy.values + point * dy.pitch,
                                            .a_pitch = cpu_padded(outputs),
                                            .b = reverse,
                                            .b_pitch = cpu_padded(inputs),
                                            .c = x.values + point * x.pitch,
                                            .c_pitch = cpu_padded(inputs),
                                            .ahead = ahead});
    }
}

static void backward(const struct cpu_conv *conv)
{
    struct target dx = {conv->in, conv->dx,
                        .addend = conv->settings.adds_to_input ? conv->dx : NULL};
    struct cpu_conv settling = *conv;
    if (conv->d_residual == conv->dx && conv->dx && !conv->settings.adds_to_residual) {
        settling.d_residual = NULL; /* its share is added with the tiles, and never stored */
        dx.addend = conv->dy;
    }
    simd_settle(&settling, 0, nn_rows(conv->out));
    for (struct tiles tiles = tiles_over(conv->in); tiles_next(&tiles);) {
        struct spectrum x = scratch_spectrum(conv, &tiles), dy = x;
        dy.values += winograd_points(conv->kernel) * x.pitch;
        analyse_tiles(conv->dy, conv->out, conv->kernel - 1 - conv->settings.pad, &tiles, dy);
        evaluate_tiles(conv->x, conv->in, &tiles, x);
        struct lookahead ahead = {{{0},
                                   lines_under(conv->dx, conv->in, tiles, false),
                                   lines_under(conv->x, conv->in, tiles, true),
                                   lines_under(conv->dy, conv->out, tiles, true)}};
        multiply_backward(conv, x, dy, tiles.count, &ahead);
        if (conv->dx)
            gather_tiles(x, &tiles, dx);
    }
}

/* One vector of a kernel's weights, or of their gradients, at each of its taps. */
struct taps {
    const float *weights;
    double *sums;
    ptrdiff_t pitch; /* negative when the kernel is flipped */
    int kernel, lanes;
};

INLINE vector taps_read(const void *from, int row, int column)
{
    const struct taps *taps = from;
    return vector_load(taps->weights + (row * taps->kernel + column) * taps->pitch);
}

INLINE void taps_add(const void *to, int row, int column, vector value)
{
    const struct taps *taps = to;
    vector_add_to_doubles(taps->sums + (row * taps->kernel + column) * taps->pitch, value,
                          taps->lanes);
}

INLINE float scale_at(const struct spectrum *filter, int row, int column)
{
    return point_scale(filter->points, row) * point_scale(filter->points, column);
}

INLINE void filter_write(const void *filter, int row, int column, vector value)
{
    spectrum_write(filter, row, column, value * scale_at(filter, row, column));
}

INLINE vector filter_take(const void *filter, int row, int column)
{
    vector value = spectrum_read(filter, row, column);
    spectrum_write(filter, row, column, (vector){0});
    return value * scale_at(filter, row, column);
}

/* Makes a filter from [kernel][kernel][rows][columns] weights; or, given `sums`, adds a filter's
 * gradient to those of the flipped kernel. */
INLINE void convert_as(const float *weights, double *sums, float *filter, int rows, int columns,
                       const int kernel)
{
    const int points = WINOGRAD_TILE + kernel - 1;
    ptrdiff_t size = rows * columns;
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column += LANES) {
            struct spectrum spectrum = {filter + row * cpu_padded(columns) + column,
                                        winograd_filter_pitch(rows, columns), points};
            int at = row * columns + column;
            if (weights) {
                struct taps taps = {.weights = weights + at, .pitch = size, .kernel = kernel};
                transform_square(&taps, taps_read, &spectrum, filter_write, EVALUATE, kernel,
                                 points);
            } else {
                struct taps taps = {NULL, sums + (kernel * kernel - 1) * size + at, -size, kernel,
                                    columns - column};
                transform_square(&spectrum, filter_take, &taps, taps_add, GATHER, kernel, points);
            }
        }
}

static void convert(const float *weights, double *sums, float *filter, int rows, int columns,
                    int kernel)
{
    if (kernel == 3)
        convert_as(weights, sums, filter, rows, columns, 3);
    else
        convert_as(weights, sums, filter, rows, columns, 5);
}

static void prepare(const struct nn_layer *layer, const float *weights, float *filter,
                    float *reverse, float *scratch)
{
    int inputs = layer->inputs, outputs = layer->outputs, taps = layer->kernel * layer->kernel;
    convert(weights, NULL, filter, inputs, outputs, layer->kernel);
    if (!reverse)
        return;
    size_t size = (size_t)inputs * outputs;
    for (int tap = 0; tap < taps; tap++)
        simd_transpose(weights + tap * size, scratch + (taps - 1 - tap) * size, inputs, outputs);
    convert(scratch, NULL, reverse, outputs, inputs, layer->kernel);
}

static void collect(const struct nn_layer *layer, float *d_filter, double *d_weights)
{
    convert(NULL, d_weights, d_filter, layer->inputs, layer->outputs, layer->kernel);
}

const struct cpu_method simd_winograd = {prepare, forward, backward, collect};
