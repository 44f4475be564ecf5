#include "workers/report/draw/bars.h"

#include <math.h>

#include "workers/report/draw/axis.h"
#include "workers/report/draw/style.h"

enum { BAR_PITCH = 15, BAR_HEIGHT = 10, NAME_ROOM = 80, VALUE_ROOM = 30 };

struct drawing *bars_draw(const struct bar *bars, size_t count, int decimals, const char *label,
                          struct drawing *figure)
{
    double low = 0, high = 5 * pow(10, -decimals), names = 0;
    for (size_t i = 0; i < count; i++) {
        low = fmin(low, bars[i].value);
        high = fmax(high, bars[i].value);
        names = fmax(names, fmin(drawing_text_width(STYLE_TEXT(), bars[i].name), NAME_ROOM));
    }
    g_auto(Axis) axis = axis_create(low, high, false, false);
    axis.start = STYLE_MARGIN + names + 5;
    axis.end = figure->width - VALUE_ROOM;
    double zero = axis_place(&axis, 0);
    for (size_t i = 0; i < count; i++, figure->height += BAR_PITCH) {
        double x = axis_place(&axis, bars[i].value), baseline = figure->height + BAR_HEIGHT - 2.5;
        g_autofree char *value = g_strdup_printf("%.*f", decimals, bars[i].value);
        drawing_path(figure, (struct paint){.fill = style_colour(i == 0 ? 0 : 5)});
        drawing_box(figure, (struct box){fmin(x, zero), figure->height, fabs(x - zero), BAR_HEIGHT},
                    0);
        drawing_fit_text(figure, axis.start - 5, baseline, STYLE_TEXT(.anchor = FONT_END),
                         NAME_ROOM, bars[i].name);
        drawing_text(figure, fmax(x, zero) + 3, baseline, STYLE_SMALL(), value);
    }
    axis_draw_below(&axis, figure, axis.start, axis.end, label);
    return figure;
}
