#include "workers/data/codecs/raster.h"

#include <string.h>

enum { SLACK = 8, BACKDROP_GRAY = 128 };

bool raster_fits(size_t width, size_t height, GError **error)
{
    if (!width || !height || MAX(width, height) > RASTER_MAX_SIDE ||
        width * height > RASTER_MAX_PIXELS)
        return error_input(error, "%zux%zu pixels is outside the limits of %d a side and %d in all",
                           width, height, RASTER_MAX_SIDE, RASTER_MAX_PIXELS);
    return true;
}

bool raster_allocate(struct raster *raster, size_t width, size_t height, int channels,
                     size_t prefix, GError **error)
{
    if (!raster_fits(width, height, error))
        return false;
    raster->original = raster->size = (struct image_size){(int)width, (int)height};
    raster->channels = channels;
    raster->stride = prefix + width * channels;
    raster->memory = g_malloc(raster->stride * height + SLACK);
    raster->pixels = raster->memory + prefix;
    memset(raster->memory + raster->stride * height, 0, SLACK);
    return true;
}

struct raster raster_square(int side)
{
    struct raster raster = {0};
    if (!raster_allocate(&raster, side, side, 3, 0, NULL))
        g_assert_not_reached();
    return raster;
}

void raster_clear(struct raster *raster)
{
    g_free(raster->memory);
    *raster = (struct raster){0};
}

static bool is_opaque(const uint8_t *row, size_t width)
{
    uint32_t common = UINT32_MAX;
#pragma omp simd reduction(& : common)
    for (size_t x = 0; x < width; x++) {
        uint32_t pixel;
        memcpy(&pixel, row + 4 * x, sizeof pixel);
        common &= pixel;
    }
    return GUINT32_FROM_LE(common) >> 24 == 0xff;
}

void raster_flatten(struct raster *raster)
{
    for (int y = 0; raster->channels == 4 && y < raster->size.height; y++) {
        uint8_t *pixel = raster->pixels + raster->stride * y;
        if (is_opaque(pixel, raster->size.width))
            continue;
        for (int x = 0; x < raster->size.width; x++, pixel += 4)
            for (int i = 0; i < 3; i++)
                pixel[i] =
                    (uint8_t)((pixel[i] * pixel[3] + BACKDROP_GRAY * (255 - pixel[3]) + 127) / 255);
    }
}

static struct image_size swapped_if(bool swap, struct image_size size)
{
    return swap ? (struct image_size){size.height, size.width} : size;
}

void raster_orient(struct raster *raster, int orientation)
{
    if (orientation < 2 || orientation > 8)
        return;
    bool swap = orientation >= 5;
    bool mirror_x = orientation == 2 || orientation == 3 || orientation >= 7;
    bool mirror_y = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
    struct image_size size = swapped_if(swap, raster->size);
    struct raster upright = {0};
    if (!raster_allocate(&upright, size.width, size.height, 3, 0, NULL))
        g_assert_not_reached();
    upright.original = swapped_if(swap, raster->original);
    for (int y = 0; y < raster->size.height; y++) {
        for (int x = 0; x < raster->size.width; x++) {
            size_t u = mirror_x ? raster->size.width - 1 - x : x;
            size_t v = mirror_y ? raster->size.height - 1 - y : y;
            memcpy(upright.pixels + upright.stride * (swap ? u : v) + 3 * (swap ? v : u),
                   raster->pixels + raster->stride * y + (size_t)raster->channels * x, 3);
        }
    }
    raster_clear(raster);
    *raster = upright;
}
