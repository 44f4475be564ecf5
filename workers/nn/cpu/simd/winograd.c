/* Convolution by Winograd's method, with 2/9 of the multiplications for a 3 x 3 kernel and
 * 4/25 for 5 x 5. A batch of tiles is transformed into a spectrum, which has a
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
    int kernel;
};

INLINE float *spectrum_at(const struct spectrum *spectrum, int row, int column)
{
    return spectrum->values + (row * WINOGRAD_ACROSS + column) * spectrum->pitch;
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
    struct extent size;
    int across, down, total;
    int first, count;
};

static struct tiles tiles_over(struct nn_shape shape, int kernel)
{
    struct extent size = tile_extent(kernel);
    struct tiles tiles = {size, .across = (shape.width + size.columns - 1) / size.columns,
                          .down = (shape.height + size.rows - 1) / size.rows};
    tiles.total = shape.planes * tiles.down * tiles.across;
    return tiles;
}

/* Moves on to the next batch. Batches are of nearly equal size. */
static bool tiles_next(struct tiles *tiles)
{
    tiles->first += tiles->count;
    int left = tiles->total - tiles->first;
    int batches = (left + WINOGRAD_MOST_TILES - 1) / WINOGRAD_MOST_TILES;
    tiles->count = left > 0 ? MIN(left, (left + batches - 1) / batches) : 0;
    return left > 0;
}

/* The place of a tile's first pixel, or of its patch's. */
struct corner {
    int plane, top, left;
};

INLINE struct corner corner_of(const struct tiles *tiles, int tile, int pad)
{
    int index = tiles->first + tile, line = index / tiles->across;
    return (struct corner){line / tiles->down, line % tiles->down * tiles->size.rows - pad,
                           index % tiles->across * tiles->size.columns - pad};
}

INLINE ptrdiff_t pixel_at(struct nn_shape shape, int plane, int y, int x)
{
    return (((ptrdiff_t)plane * shape.height + y) * shape.width + x) * shape.channels;
}

/* Pixels to be read, which may reach over the edges. To spare branches, one that is outside is read
 * from the nearest place inside, and masked. */
struct source {
    const float *rows[MOST_POINTS];
    ptrdiff_t columns[MOST_POINTS], channel;
    vector_mask row_inside[MOST_POINTS], column_inside[MOST_POINTS];
};

INLINE void source_place(struct source *source, const float *values, struct nn_shape shape,
                         struct corner corner)
{
    UNROLLED
    for (int i = 0; i < MOST_POINTS; i++) {
        int y = CLAMP(corner.top + i, 0, shape.height - 1),
            x = CLAMP(corner.left + i, 0, shape.width - 1);
        source->rows[i] = values + pixel_at(shape, corner.plane, y, 0);
        source->columns[i] = x * shape.channels;
        source->row_inside[i] = (vector_mask) - (y == corner.top + i);
        source->column_inside[i] = (vector_mask) - (x == corner.left + i);
    }
}

INLINE vector source_read(const void *from, int row, int column)
{
    const struct source *source = from;
    return vector_load_masked(source->rows[row] + (source->columns[column] + source->channel),
                              source->row_inside[row] & source->column_inside[column]);
}

/* Where a spectrum goes back to: values = relu?(it + bias + addend). */
struct target {
    struct nn_shape shape;
    float *values;
    const float *bias, *addend;
    bool relu;
};

/* A tile's results wait here, so that the transform has no branches in it. */
INLINE void tile_write(const void *tile, int row, int column, vector value)
{
    ((vector *)tile)[row * MOST_POINTS + column] = value;
}

INLINE void finish_tile(const vector *tile, struct extent size, const struct target *target,
                        ptrdiff_t corner, int channel, int lanes, const bool adds)
{
    vector bias = target->bias ? vector_load(target->bias + channel) : (vector){0};
    vector floor = (vector){0} - (target->relu ? 0 : INFINITY);
    ptrdiff_t channels = target->shape.channels, line = target->shape.width * channels;
    for (int row = 0; row < size.rows; row++) {
        for (int column = 0; column < size.columns; column++) {
            ptrdiff_t at = corner + channel + row * line + column * channels;
            vector value = tile[row * MOST_POINTS + column] + bias;
            if (adds)
                value += vector_load(target->addend + at);
            vector_store_first(target->values + at, vector_at_least(value, floor), lanes);
        }
    }
}

__attribute__((noinline)) static void finish_part(const vector *tile, struct extent size,
                                                  const struct target *target, ptrdiff_t corner,
                                                  int channel)
{
    finish_tile(tile, size, target, corner, channel, target->shape.channels - channel,
                target->addend);
}

INLINE void enter_as(const float *values, struct nn_shape shape, int pad, const struct tiles *tiles,
                     struct spectrum spectrum, const enum transform transform, const int kernel)
{
    for (int tile = 0; tile < tiles->count; tile++) {
        struct source source;
        source_place(&source, values, shape, corner_of(tiles, tile, pad));
        struct spectrum to = {spectrum.values + tile * cpu_padded(shape.channels), spectrum.pitch,
                              kernel};
        for (source.channel = 0; source.channel < shape.channels;
             source.channel += LANES, to.values += LANES)
            transform_both(&source, source_read, &to, spectrum_write, transform,
                           tile_extent(kernel), kernel);
    }
}

/* Makes the spectrum of the patches under some tiles. */
static void analyse_tiles(const float *values, struct nn_shape shape, int pad,
                          const struct tiles *tiles, struct spectrum spectrum)
{
    if (spectrum.kernel == 3)
        enter_as(values, shape, pad, tiles, spectrum, ANALYSE, 3);
    else
        enter_as(values, shape, pad, tiles, spectrum, ANALYSE, 5);
}

/* Makes the spectrum of the tiles themselves. */
static void evaluate_tiles(const float *values, struct nn_shape shape, const struct tiles *tiles,
                           struct spectrum spectrum)
{
    if (spectrum.kernel == 3)
        enter_as(values, shape, 0, tiles, spectrum, EVALUATE, 3);
    else
        enter_as(values, shape, 0, tiles, spectrum, EVALUATE, 5);
}

INLINE void leave_as(struct spectrum spectrum, const struct tiles *tiles, struct target target,
                     const int kernel)
{
    const struct extent whole = tile_extent(kernel);
    struct nn_shape shape = target.shape;
    for (int tile = 0; tile < tiles->count; tile++) {
        struct corner corner = corner_of(tiles, tile, 0);
        struct extent size = {MIN(whole.rows, shape.height - corner.top),
                              MIN(whole.columns, shape.width - corner.left)};
        ptrdiff_t at = pixel_at(shape, corner.plane, corner.top, corner.left);
        struct spectrum from = {spectrum.values + tile * cpu_padded(shape.channels), spectrum.pitch,
                                kernel};
        for (int c = 0; c < shape.channels; c += LANES, from.values += LANES) {
            vector results[WINOGRAD_TILE_HEIGHT * MOST_POINTS];
            transform_both(&from, spectrum_read, results, tile_write, GATHER, whole, kernel);
            if (size.rows < whole.rows || size.columns < whole.columns ||
                shape.channels - c < LANES)
                finish_part(results, size, &target, at, c);
            else if (target.addend)
                finish_tile(results, whole, &target, at, c, LANES, true);
            else
                finish_tile(results, whole, &target, at, c, LANES, false);
        }
    }
}

static void gather_tiles(struct spectrum spectrum, const struct tiles *tiles, struct target target)
{
    if (spectrum.kernel == 3)
        leave_as(spectrum, tiles, target, 3);
    else
        leave_as(spectrum, tiles, target, 5);
}

static struct spectrum scratch_spectrum(const struct cpu_conv *conv, const struct tiles *tiles)
{
    size_t pitch = winograd_pitch(tiles->count, MAX(conv->in.channels, conv->out.channels));
    return (struct spectrum){conv->scratch, pitch, conv->kernel};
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
                     MIN(line % tiles.down * tiles.size.rows + next, shape.height);
    }
    return (struct stretch){values + lines[0] * line_size, (lines[1] - lines[0]) * line_size};
}

static void forward(const struct cpu_conv *conv)
{
    int inputs = conv->in.channels, outputs = conv->out.channels;
    int points = winograd_points(conv->kernel);
    ptrdiff_t pitch = winograd_filter_pitch(inputs, outputs), size = pitch - CPU_SLACK;
    for (struct tiles tiles = tiles_over(conv->out, conv->kernel); tiles_next(&tiles);) {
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
    for (struct tiles tiles = tiles_over(conv->in, conv->kernel); tiles_next(&tiles);) {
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
    struct extent points = patch_extent(filter->kernel);
    return point_scale(points.rows, row) * point_scale(points.columns, column);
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
    const struct extent terms = {kernel, kernel};
    ptrdiff_t size = rows * columns;
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column += LANES) {
            struct spectrum spectrum = {filter + row * cpu_padded(columns) + column,
                                        winograd_filter_pitch(rows, columns), kernel};
            int at = row * columns + column;
            if (weights) {
                struct taps taps = {.weights = weights + at, .pitch = size, .kernel = kernel};
                transform_both(&taps, taps_read, &spectrum, filter_write, EVALUATE, terms, kernel);
            } else {
                struct taps taps = {NULL, sums + (kernel * kernel - 1) * size + at, -size, kernel,
                                    columns - column};
                transform_both(&spectrum, filter_take, &taps, taps_add, GATHER, terms, kernel);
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
