/* Writes JPEG files, for pictures that must be small rather than exact. */
#ifndef WORKERS_DATA_CODECS_JPEG_WRITER_H
#define WORKERS_DATA_CODECS_JPEG_WRITER_H

#include "workers/data/image.h"

/* `quality` is from 1 to 100. The file is replaced atomically. Thread-safe. */
bool jpeg_writer_save(const char *path, struct image_size size, const uint8_t *rgb, int quality,
                      GError **error);

#endif
