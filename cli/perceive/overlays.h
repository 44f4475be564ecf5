/* The files of `perceive --overlay`: NAME.overlay.png for each image, in one folder. */
#ifndef CLI_PERCEIVE_OVERLAYS_H
#define CLI_PERCEIVE_OVERLAYS_H

#include "workers/perception/diagnostics/insides.h"

struct overlays {
    const char *folder;
    const struct insides *insides; /* with attention */
    bool doubtful;
    int threads;
    GHashTable *names; /* those given so far; see names_create */
};

/* Makes the folder. */
bool overlays_prepare(const char *folder, GError **error);

/* Draws a batch, whose arguments are those of a perceiver_sink. */
bool overlays_draw(const struct overlays *overlays, char *const *paths,
                   const struct image_size *sizes, const struct facts *facts, GError **error);

#endif
