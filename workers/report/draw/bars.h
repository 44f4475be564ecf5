/* Horizontal bars, each with its name and its value. */
#ifndef WORKERS_REPORT_DRAW_BARS_H
#define WORKERS_REPORT_DRAW_BARS_H

#include "workers/report/draw/drawing.h"

struct bar {
    const char *name;
    double value;
};

/* Draws below what the figure has so far, and returns the figure. The first bar stands out. */
struct drawing *bars_draw(const struct bar *bars, size_t count, int decimals, const char *label,
                          struct drawing *figure);

#endif
