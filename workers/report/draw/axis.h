/* An axis of a figure: its range, its ticks and where a value falls on it. */
#ifndef WORKERS_REPORT_DRAW_AXIS_H
#define WORKERS_REPORT_DRAW_AXIS_H

#include "workers/report/draw/drawing.h"

struct tick {
    double value;
    char text[32];
};

struct axis {
    double low, high;
    bool logarithmic;
    double start, end; /* where `low` and `high` are drawn */
    GArray *ticks;
};

/* An axis that covers the range and has round ticks. With `rounded`, it ends on ticks. */
struct axis axis_create(double low, double high, bool logarithmic, bool rounded);
void axis_clear(struct axis *axis);

typedef struct axis Axis;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Axis, axis_clear)

void axis_add_tick(GArray *ticks, double value, const char *text);

/* Values beyond the range fall on its ends. */
double axis_place(const struct axis *axis, double value);

/* Draws the axis along the figure's lower edge, from `left` to `right`, and makes room for it. A
 * tick whose text would touch another goes without. */
void axis_draw_below(const struct axis *axis, struct drawing *drawing, double left, double right,
                     const char *label);

#endif
