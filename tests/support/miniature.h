/* Small backbones with seeded random weights, in folders laid out like the published ones. */
#ifndef TESTS_SUPPORT_MINIATURE_H
#define TESTS_SUPPORT_MINIATURE_H

#include <stddef.h>
#include <stdint.h>

enum miniature { MINIATURE_DINOV2, MINIATURE_RESNET, MINIATURE_KINDS };

/* Makes the folder. Exits on failure. */
void miniature_write(enum miniature kind, const char *folder, uint64_t seed);

/* Returns random bytes, for the caller to g_free. */
uint8_t *miniature_images(size_t bytes);

#endif
