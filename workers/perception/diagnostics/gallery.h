/* The pictures of one entry of the gallery (docs/formats.md). */
#ifndef WORKERS_PERCEPTION_DIAGNOSTICS_GALLERY_H
#define WORKERS_PERCEPTION_DIAGNOSTICS_GALLERY_H

#include "workers/data/dataset.h"
#include "workers/perception/diagnostics/insides.h"

struct exhibit {
    const struct dataset *dataset;
    size_t image;
    const struct facts *predicted; /* whose only scene is about that image */
    const struct insides *insides; /* likewise; or NULL */
};

/* Writes the pictures of entry `number` under `folder`, and names them in `entry`. */
bool gallery_draw(struct exhibit exhibit, const char *folder, int number, json_t *entry,
                  GError **error);

#endif
