/* A folder of .npy files with what a model made of a list of images (docs/formats.md). */
#ifndef WORKERS_PERCEPTION_DIAGNOSTICS_ARRAYS_H
#define WORKERS_PERCEPTION_DIAGNOSTICS_ARRAYS_H

#include "workers/perception/diagnostics/insides.h"

struct arrays_options {
    bool annotated; /* every scene comes with its truth */
    bool doubtful;  /* also objects that are not present */
    bool mapped;    /* UMAP is run on the latents, which are kept in memory for it */
    int threads;
};

/* One image. Those with insides must come before those without. */
struct arrays_scene {
    const char *name;
    const struct facts *predicted, *truth;
    const struct insides *insides; /* or NULL */
    size_t scene;                  /* in all three */
};

struct arrays;

/* The folder must exist. `insides` gives the latents' widths; with NULL there are none. */
struct arrays *arrays_create(const char *folder, const struct schema *schema,
                             const struct insides *insides, struct arrays_options options);
void arrays_destroy(struct arrays *arrays); /* accepts NULL */

typedef struct arrays Arrays;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arrays, arrays_destroy)

void arrays_add(struct arrays *arrays, struct arrays_scene scene);

/* Completes the files and returns a new index of them, which has `maps` if the arrays are both
 * annotated and mapped. */
json_t *arrays_finish(struct arrays *arrays, GError **error);

#endif
