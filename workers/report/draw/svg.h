/* A drawing as SVG, which serves both inside a page and as a file. Its text stays text. */
#ifndef WORKERS_REPORT_DRAW_SVG_H
#define WORKERS_REPORT_DRAW_SVG_H

#include "workers/report/draw/drawing.h"

/* `description` is for readers who cannot see the figure. */
void svg_append(GString *out, const struct drawing *drawing, const char *description);

#endif
