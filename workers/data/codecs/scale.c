/* Scaling a raster: by the mean over areas where it shrinks, and by a cubic where it grows. */
#include <math.h>
#include <string.h>

#include "workers/data/codecs/raster.h"

/* A pixel's four bytes in four 16-bit fields, ordered 0, 2, 1, 3, so that sums do not carry. */
static uint64_t spread(const uint8_t *pixel)
{
    uint32_t word;
    memcpy(&word, pixel, sizeof word);
    uint64_t bytes = GUINT32_FROM_LE(word);
    return (bytes | bytes << 24) & UINT64_C(0x00ff00ff00ff00ff);
}

static void halve(const struct raster *raster, struct image_size size, uint8_t *rgb)
{
    size_t step = raster->channels, stride = raster->stride;
    for (int y = 0; y < size.height; y++) {
        const uint8_t *pixel = raster->pixels + stride * 2 * y;
        for (int x = 0; x < size.width; x++, pixel += 2 * step, rgb += 3) {
            uint64_t sum = spread(pixel) + spread(pixel + step) + spread(pixel + stride) +
                           spread(pixel + stride + step) + UINT64_C(0x0002000200020002);
            rgb[0] = (uint8_t)(sum >> 2);
            rgb[1] = (uint8_t)(sum >> 34);
            rgb[2] = (uint8_t)(sum >> 18);
        }
    }
}

/* The source pixels under one target pixel. Positions count 1/`targets` of a source pixel, which
 * makes every overlap a whole number and their sum `sources`. */
struct span {
    int first, last;
    int start, end, targets;
};

static struct span span_of(int target, int targets, int sources)
{
    int start = target * sources, end = start + sources;
    return (struct span){start / targets, (end - 1) / targets, start, end, targets};
}

static uint32_t overlap(const struct span *span, int source)
{
    return MIN(span->end, (source + 1) * span->targets) - MAX(span->start, source * span->targets);
}

static void add_rows(const struct raster *raster, struct span rows, uint32_t *restrict sums)
{
    size_t length = (size_t)raster->size.width * raster->channels;
    memset(sums, 0, length * sizeof *sums);
    for (int y = rows.first; y <= rows.last; y++) {
        const uint8_t *row = raster->pixels + raster->stride * y;
        uint16_t weight = (uint16_t)overlap(&rows, y);
#pragma omp simd
        for (size_t i = 0; i < length; i++)
            sums[i] += (uint32_t)weight * row[i];
    }
}

static void average_areas(const struct raster *raster, struct image_size size, uint8_t *rgb)
{
    g_autofree uint32_t *sums = g_new(uint32_t, (size_t)raster->size.width * raster->channels);
    g_autofree struct span *columns = g_new(struct span, size.width);
    for (int x = 0; x < size.width; x++)
        columns[x] = span_of(x, size.width, raster->size.width);
    double per_area = 1 / ((double)raster->size.width * raster->size.height);
    for (int y = 0; y < size.height; y++) {
        add_rows(raster, span_of(y, size.height, raster->size.height), sums);
        for (int x = 0; x < size.width; x++) {
            int64_t total[3] = {0};
            for (int source = columns[x].first; source <= columns[x].last; source++) {
                int64_t weight = overlap(&columns[x], source);
                for (int channel = 0; channel < 3; channel++)
                    total[channel] += weight * sums[source * raster->channels + channel];
            }
            /* The excess over a half rounds exact halves up in spite of per_area's own error. */
            for (int channel = 0; channel < 3; channel++)
                *rgb++ = (uint8_t)((double)total[channel] * per_area + 0.500000001);
        }
    }
}

/* For each target pixel along one axis, `taps` source pixels and their weights. */
struct filter {
    int taps;
    int *sources;
    float *weights;
};

static float catmull_rom(float distance)
{
    float x = fabsf(distance);
    return x < 1 ? (1.5f * x - 2.5f) * x * x + 1 : ((2.5f - 0.5f * x) * x - 4) * x + 2;
}

static struct filter make_filter(int targets, int sources)
{
    bool grows = targets > sources;
    int taps = grows ? 4 : sources / targets + 2;
    struct filter filter = {taps, g_new(int, targets *taps), g_new(float, targets *taps)};
    for (int target = 0, at = 0; target < targets; target++) {
        struct span span = span_of(target, targets, sources);
        float center = (float)(span.start + span.end) / (float)(2 * targets) - 0.5f;
        int first = grows ? (int)floorf(center) - 1 : span.first;
        for (int source = first; source < first + taps; source++, at++) {
            filter.sources[at] = CLAMP(source, 0, sources - 1);
            filter.weights[at] = grows ? catmull_rom((float)source - center)
                                 : source > span.last
                                     ? 0
                                     : (float)overlap(&span, source) / (float)sources;
        }
    }
    return filter;
}

static void filter_row(const struct filter *across, const float *row, int channels, int width,
                       uint8_t *rgb)
{
    for (int x = 0, at = 0; x < width; x++) {
        float sum[3] = {0.5f, 0.5f, 0.5f};
        for (int tap = 0; tap < across->taps; tap++, at++)
            for (int channel = 0; channel < 3; channel++)
                sum[channel] += across->weights[at] * row[across->sources[at] * channels + channel];
        for (int channel = 0; channel < 3; channel++)
            *rgb++ = (uint8_t)CLAMP((int)sum[channel], 0, 255);
    }
}

static void interpolate(const struct raster *raster, struct image_size size, uint8_t *rgb)
{
    struct filter across = make_filter(size.width, raster->size.width);
    struct filter down = make_filter(size.height, raster->size.height);
    size_t length = (size_t)raster->size.width * raster->channels;
    g_autofree float *sums = g_new(float, length);
    for (int y = 0; y < size.height; y++) {
        memset(sums, 0, length * sizeof *sums);
        for (int at = y * down.taps; at < (y + 1) * down.taps; at++) {
            const uint8_t *row = raster->pixels + raster->stride * down.sources[at];
            float weight = down.weights[at];
#pragma omp simd
            for (size_t i = 0; i < length; i++)
                sums[i] += weight * (float)row[i];
        }
        filter_row(&across, sums, raster->channels, size.width, rgb + (size_t)y * size.width * 3);
    }
    g_free(across.sources);
    g_free(across.weights);
    g_free(down.sources);
    g_free(down.weights);
}

void raster_scale(const struct raster *raster, struct image_size size, uint8_t *rgb)
{
    g_assert(MIN(size.width, size.height) > 0 && MAX(size.width, size.height) <= RASTER_MAX_SIDE);
    if (raster->size.width == 2 * size.width && raster->size.height == 2 * size.height)
        halve(raster, size, rgb);
    else if (size.width > raster->size.width || size.height > raster->size.height)
        interpolate(raster, size, rgb);
    else
        average_areas(raster, size, rgb);
}
