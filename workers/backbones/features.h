/* A backbone's features of a data set, in one memory-mapped cache file that ranks and jobs share.
 */
#ifndef WORKERS_BACKBONES_FEATURES_H
#define WORKERS_BACKBONES_FEATURES_H

#include "workers/backbones/backbone.h"
#include "workers/data/dataset.h"

struct features {
    const nn_half *values; /* [count][backbone_values(shape)], numbered as in the data set */
    size_t count;
    struct backbone_shape shape;
};

/* Maps the cache, first computing whichever of the `count` listed `images` it lacks; only those
 * may be read. The backbone is started only if there is something to compute. `folder` NULL means
 * the user's cache folder. Several processes may call this at once, and share the work. */
struct features *features_open(struct backbone *backbone, const struct dataset *dataset,
                               const uint32_t *images, size_t count, const char *folder,
                               enum nn_device device, int threads, GError **error);
void features_close(struct features *features); /* accepts NULL */

typedef struct features Features;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Features, features_close)

#endif
