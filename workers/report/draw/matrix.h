/* A confusion matrix: counts, shaded by their share of the row. */
#ifndef WORKERS_REPORT_DRAW_MATRIX_H
#define WORKERS_REPORT_DRAW_MATRIX_H

#include "workers/report/draw/drawing.h"

struct matrix {
    size_t rows, columns;
    const char *const *names; /* of the columns; the rows have the first of them */
    const double *counts;     /* [rows][columns] */
};

/* Draws below what the figure has so far, and returns the figure. Counts and names that would be
 * too small to read are left out. */
struct drawing *matrix_draw(const struct matrix *matrix, struct drawing *figure);

#endif
