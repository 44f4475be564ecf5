/* A drawing as a PDF or PNG file, through the module that links cairo. */
#ifndef WORKERS_REPORT_DRAW_PRINT_H
#define WORKERS_REPORT_DRAW_PRINT_H

#include "workers/report/draw/drawing.h"

/* Appends the file's bytes to `out`: a PNG with that many dots to a point, or a PDF if it is 0. */
bool print_append(GString *out, const struct drawing *drawing, double dots_per_point,
                  GError **error);

/* What the module exports, as `groundwork_printer`. */
struct printer {
    bool (*append)(GString *out, const struct drawing *drawing, double dots_per_point,
                   GError **error);
};

#endif
