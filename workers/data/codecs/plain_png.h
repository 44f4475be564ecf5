/* Plain PNG files (8-bit RGB or RGBA, not interlaced) on libdeflate.
 *
 * Data sets hold little else, and inflating a file in one call is much faster than libpng's
 * streaming through zlib: tests/bench/images.c compares them.
 */
#ifndef WORKERS_DATA_CODECS_PLAIN_PNG_H
#define WORKERS_DATA_CODECS_PLAIN_PNG_H

#include "workers/data/codecs/raster.h"

bool plain_png_starts(const uint8_t *bytes, size_t size); /* with any PNG file's signature */
bool plain_png_ends(const uint8_t *bytes, size_t size);   /* with any PNG file's last chunk */

/* Returns false, with the raster left zeroed, for a file that is not plain or not sound. */
bool plain_png_decode(struct raster *raster, const uint8_t *file, size_t size);

/* Returns a new RGB file. */
GByteArray *plain_png_encode(struct image_size size, const uint8_t *rgb);

#endif
