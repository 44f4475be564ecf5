#include "workers/data/codecs/raster.h"

#include <string.h>

enum { SLACK = 8 };

bool raster_allocate(struct raster *raster, size_t width, size_t height, int channels,
                     size_t prefix, GError **error)
{
    if (!width || !height || MAX(width, height) > RASTER_MAX_SIDE ||
        width * height > RASTER_MAX_PIXELS)
        return error_input(error, "%zux%zu pixels is outside the limits of %d a side and %d in all",
                           width, height, RASTER_MAX_SIDE, RASTER_MAX_PIXELS);
    raster->size = (struct image_size){(int)width, (int)height};
    raster->channels = channels;
    raster->stride = prefix + width * channels;
    raster->memory = g_malloc(raster->stride * height + SLACK);
    raster->pixels = raster->memory + prefix;
    memset(raster->memory + raster->stride * height, 0, SLACK);
    return true;
}

void raster_clear(struct raster *raster)
{
    g_free(raster->memory);
    *raster = (struct raster){0};
}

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

void raster_scale(const struct raster *raster, struct image_size size, uint8_t *rgb)
{
    g_assert(MIN(size.width, size.height) > 0 && MAX(size.width, size.height) <= RASTER_MAX_SIDE);
    if (raster->size.width == 2 * size.width && raster->size.height == 2 * size.height)
        halve(raster, size, rgb);
    else
        average_areas(raster, size, rgb);
}
