/* The kinds of scene that can be rendered. Each scene is a pure function of a seed and a key. */
#ifndef WORKERS_DATA_RENDER_STYLE_H
#define WORKERS_DATA_RENDER_STYLE_H

#include "logic/facts.h"
#include "workers/data/image.h"

struct style {
    const char *name;   /* as users type it */
    const char *layout; /* as reports show it */
    uint64_t version;   /* different for each style, and raised whenever its output changes */
    struct image_size size;
    struct schema *(*schema)(void);
    void (*annotate)(uint64_t seed, uint64_t key, struct facts *facts); /* appends a scene */
    void (*draw)(uint64_t seed, uint64_t key, struct image_size size, uint8_t *rgb);
};

extern const struct style style_clevr, style_flat, style_textured, style_room;

/* NULL if no style has this name. */
const struct style *style_find(const char *name);

#endif
