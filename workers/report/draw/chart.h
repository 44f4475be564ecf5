/* Line charts, with bands for the spread and marks where results are missing. */
#ifndef WORKERS_REPORT_DRAW_CHART_H
#define WORKERS_REPORT_DRAW_CHART_H

#include "workers/report/draw/drawing.h"

struct chart_point {
    double x, y;   /* y is NaN for a missing result, which is drawn as a cross on the axis */
    double spread; /* the band's half height; 0 or NaN for none */
    bool partial;  /* some of its seeds are missing: the marker is hollow */
};

struct chart {
    const char *x_label, *y_label;
    bool log_x, log_y; /* only for values above 0 */
    bool fraction;     /* y lies between 0 and 1 */
    bool dense;        /* too many points for markers, so lines differ by their dashes */
    bool diagonal;     /* both axes run from 0 to 1, and y = x is drawn */
    GArray *ticks;     /* for x; round numbers if it is empty */
    GPtrArray *names, *series;
};

/* The caller then sets the labels, which are borrowed, and the flags. */
struct chart *chart_create(void);
void chart_destroy(struct chart *chart); /* accepts NULL */

typedef struct chart Chart;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Chart, chart_destroy)

/* A single series with an empty name has no legend. Points come in the order of x. */
void chart_add_series(struct chart *chart, const char *name);
void chart_add_point(struct chart *chart, struct chart_point point);

/* Draws the chart below what the figure has so far, and returns the figure. */
struct drawing *chart_draw(const struct chart *chart, struct drawing *figure);

#endif
