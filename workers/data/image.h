/* Image files, decoded and scaled to the size that a network takes.
 *
 * A JPEG file is turned as its EXIF data says, and transparent pixels are laid over grey. Gamma and
 * colour profiles are ignored.
 */
#ifndef WORKERS_DATA_IMAGE_H
#define WORKERS_DATA_IMAGE_H

#include <stdint.h>

#include "base/error.h"

struct image_size {
    int width, height;
};

static inline size_t image_bytes(struct image_size size)
{
    return (size_t)size.width * size.height * 3;
}

/* Decodes a PNG or JPEG file into [size.height][size.width][3] bytes of RGB, scaled by
 * raster_scale, and stores the file's own size in *original (may be NULL). Thread-safe. */
bool image_load(const char *path, struct image_size size, uint8_t *rgb, struct image_size *original,
                GError **error);

/* Checks that a file is there and not cut short, and gives a digest of its contents. Only its
 * size and its end count, which in a PNG file holds a checksum of every pixel. Thread-safe. */
bool image_check(const char *path, uint64_t *digest, GError **error);

/* Writes a PNG file. Thread-safe. */
bool image_save(const char *path, struct image_size size, const uint8_t *rgb, GError **error);

/* Whether a name ends in .png, .jpg or .jpeg. */
bool image_named_as_one(const char *name);

/* Appends `path` to `files` (strings it owns) if it is a file, or else the images below it, in
 * name order. A folder without images is bad input. */
bool image_find(const char *path, GPtrArray *files, GError **error);

#endif
