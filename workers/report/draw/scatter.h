/* A map of points without axes, coloured by a category or by a number. */
#ifndef WORKERS_REPORT_DRAW_SCATTER_H
#define WORKERS_REPORT_DRAW_SCATTER_H

#include "workers/report/draw/drawing.h"

struct dot {
    double x, y;
    double value; /* an index into the names, or a number if there are none; NaN if unknown */
};

/* Draws below what the figure has so far, and returns the figure. Each category is also named where
 * its points are thickest, so that the map can be read without telling colours apart. */
struct drawing *scatter_draw(const struct dot *dots, size_t count, const char *const *names,
                             size_t name_count, struct drawing *figure);

#endif
