/* Decoded images in one memory-mapped cache file, which ranks and jobs share. */
#ifndef WORKERS_DATA_CACHE_PIXELS_H
#define WORKERS_DATA_CACHE_PIXELS_H

#include "workers/data/dataset.h"
#include "workers/data/image.h"

struct pixels {
    const uint8_t *rgb; /* [count][height][width][3], numbered as in the data set */
    size_t count;
    struct image_size size;
};

/* Maps the cache of `dataset` at `size`, first decoding whichever of the `count` listed `images`
 * it lacks; only those may be read. `folder` NULL means the user's cache folder. Several
 * processes may call this at once. */
struct pixels *pixels_open(const struct dataset *dataset, struct image_size size,
                           const uint32_t *images, size_t count, const char *folder, int threads,
                           GError **error);
void pixels_close(struct pixels *pixels); /* accepts NULL */

typedef struct pixels Pixels;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pixels, pixels_close)

#endif
