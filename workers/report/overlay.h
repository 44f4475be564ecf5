/* A picture with what a model saw in it: each object numbered, and the facts listed underneath. */
#ifndef WORKERS_REPORT_OVERLAY_H
#define WORKERS_REPORT_OVERLAY_H

#include "logic/facts.h"
#include "workers/report/draw/drawing.h"

enum { OVERLAY_SIDE = 960 }; /* the longer side of the picture, in pixels and in points */

struct overlay {
    const uint8_t *rgb;
    struct image_size size;
    const struct facts *facts;
    size_t scene;
    bool doubtful;                     /* also objects that are not present */
    uint32_t (*colour_of)(int object); /* as 0xRRGGBB, and light */
};

/* Returns a drawing for the caller to destroy. */
struct drawing *overlay_draw(const struct overlay *overlay);

#endif
