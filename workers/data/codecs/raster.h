/* A decoded image at its own size, and the codecs that make one. */
#ifndef WORKERS_DATA_CODECS_RASTER_H
#define WORKERS_DATA_CODECS_RASTER_H

#include "workers/data/image.h"

enum { RASTER_MAX_SIDE = 32768, RASTER_MAX_PIXELS = 1 << 27 };

struct raster {
    struct image_size wanted; /* if set beforehand, a codec may shrink to twice this or more */
    struct image_size size, original;
    int channels;    /* 3, or 4 with alpha */
    size_t stride;   /* bytes from one row to the next */
    uint8_t *pixels; /* the first row; a few bytes beyond the last one may be read */
    uint8_t *memory;
};

bool raster_fits(size_t width, size_t height, GError **error);

/* Allocates rows that each have `prefix` spare bytes before them. Refuses an image too large. */
bool raster_allocate(struct raster *raster, size_t width, size_t height, int channels,
                     size_t prefix, GError **error);

/* RGB rows without gaps, for a small image that is no file. */
struct raster raster_square(int side);

void raster_clear(struct raster *raster);

typedef struct raster Raster;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Raster, raster_clear)

/* Lays an image with alpha over grey, against which both black and white drawings show. */
void raster_flatten(struct raster *raster);

/* Turns and mirrors the image as an EXIF orientation, from 1 to 8, says. */
void raster_orient(struct raster *raster, int orientation);

/* Writes [size.height][size.width][3] bytes: means over areas, or a cubic where it grows. */
void raster_scale(const struct raster *raster, struct image_size size, uint8_t *rgb);

/* Each decodes a whole file into a zeroed raster, which the caller clears even after an error.
 * Errors do not name the file. */
bool raster_from_jpeg(struct raster *raster, const uint8_t *file, size_t size, GError **error);
bool raster_from_png(struct raster *raster, const uint8_t *file, size_t size, GError **error);

#endif
