/* Image files, decoded and scaled to the size that a network takes. */
#ifndef WORKERS_DATA_IMAGE_H
#define WORKERS_DATA_IMAGE_H

#include <stdint.h>

#include "base/error.h"

struct image_size {
    int width, height;
};

/* Decodes a PNG or JPEG file into [size.height][size.width][3] bytes of RGB, averaging over
 * areas, and stores the file's own size in *original. Thread-safe. */
bool image_load(const char *path, struct image_size size, uint8_t *rgb, struct image_size *original,
                GError **error);

/* Appends `path` to `files` (strings it owns) if it is a file, or else the images below it, in
 * name order. A folder without images is bad input. */
bool image_find(const char *path, GPtrArray *files, GError **error);

#endif
