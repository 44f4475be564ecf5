#include "workers/report/draw/style.h"

#include <math.h>

enum { LEGEND_LINE = 10, KEY_WIDTH = 13, KEY_GAP = 8 };

uint32_t style_colour(size_t series)
{
    static const uint32_t colours[STYLE_SERIES] = {0xff0072b2, 0xffd55e00, 0xff009e73, 0xffcc79a7,
                                                   0xffe69f00, 0xff56b4e9, 0xff222222, 0xff999999};
    return colours[series % STYLE_SERIES];
}

void style_marker(struct drawing *drawing, size_t series, struct spot centre, bool hollow)
{
    static const struct {
        int corners; /* 0 for a disc */
        double radius, turn;
    } shapes[STYLE_SERIES] = {{0, 2.1, 0},    {4, 2.6, 0.125}, {3, 2.8, 0.75}, {4, 2.7, 0},
                              {3, 2.8, 0.25}, {5, 2.4, 0.75},  {3, 2.8, 0},    {3, 2.8, 0.5}};
    int corners = shapes[series % STYLE_SERIES].corners;
    double r = shapes[series % STYLE_SERIES].radius;
    uint32_t colour = style_colour(series);
    drawing_path(drawing, (struct paint){hollow ? STYLE_PAPER : colour, colour, 0.7, 0});
    if (corners == 0) {
        drawing_box(drawing, (struct box){centre.x - r, centre.y - r, 2 * r, 2 * r}, r);
        return;
    }
    for (int i = 0; i < corners; i++) {
        double angle = 2 * G_PI * (shapes[series % STYLE_SERIES].turn + (double)i / corners);
        (i == 0 ? drawing_move : drawing_line)(drawing, centre.x + r * cos(angle),
                                               centre.y + r * sin(angle));
    }
    drawing_close(drawing);
}

struct paint style_line(size_t series, bool dashed)
{
    static const double dashes[] = {0, 4, 2};
    return (struct paint){0, style_colour(series), 1.1,
                          dashed ? dashes[series % G_N_ELEMENTS(dashes)] : 0};
}

uint32_t style_translucent(uint32_t colour, double opacity)
{
    return (colour & 0xffffff) | (uint32_t)(opacity * 255) << 24;
}

uint32_t style_shade(double share)
{
    static const double stops[][3] = {{244, 248, 252}, {104, 170, 214}, {8, 52, 108}};
    double place = 2 * fmin(fmax(share, 0), 1); /* NaN becomes 0 */
    int from = place >= 1;
    uint32_t colour = 0xff;
    for (int i = 0; i < 3; i++)
        colour = colour << 8 | (uint32_t)(stops[from][i] +
                                          (place - from) * (stops[from + 1][i] - stops[from][i]));
    return colour;
}

struct drawing *style_figure(double width, const char *title, const char *subtitle)
{
    struct drawing *drawing = drawing_create(width, STYLE_MARGIN);
    struct font bold = {.size = 8.5, .colour = STYLE_INK, .bold = true};
    double room = width - 2 * STYLE_MARGIN;
    drawing->height +=
        drawing_wrap_text(drawing, STYLE_MARGIN, drawing->height + 8, bold, room, 2, title);
    if (*subtitle)
        drawing->height += drawing_wrap_text(drawing, STYLE_MARGIN, drawing->height + 7.5,
                                             STYLE_SMALL(), room, 3, subtitle);
    drawing->height += 5;
    return drawing;
}

static void draw_key(struct drawing *drawing, size_t series, struct spot left, enum style_key key)
{
    if (key == STYLE_KEY_SWATCH) {
        drawing_path(drawing, (struct paint){.fill = style_colour(series)});
        drawing_box(drawing, (struct box){left.x + KEY_WIDTH - 6, left.y - 3, 6, 6}, 1);
        return;
    }
    drawing_path(drawing, style_line(series, key == STYLE_KEY_DASH));
    drawing_segment(drawing, left.x, left.y, left.x + KEY_WIDTH, left.y);
    if (key == STYLE_KEY_MARKER)
        style_marker(drawing, series, (struct spot){left.x + KEY_WIDTH / 2.0, left.y}, false);
}

void style_legend(struct drawing *drawing, const char *const *names, size_t count,
                  enum style_key key)
{
    double x = STYLE_MARGIN, indent = key == STYLE_KEY_SWATCH ? 6 - KEY_WIDTH : 0;
    double room = drawing->width - 2 * STYLE_MARGIN - KEY_WIDTH - 3;
    for (size_t i = 0; i < count; i++) {
        double width = indent + KEY_WIDTH + 3 + drawing_text_width(STYLE_TEXT(), names[i]);
        if (i > 0 && x + width > drawing->width - STYLE_MARGIN) {
            x = STYLE_MARGIN;
            drawing->height += LEGEND_LINE;
        }
        draw_key(drawing, i, (struct spot){x + indent, drawing->height + 4}, key);
        drawing_fit_text(drawing, x + indent + KEY_WIDTH + 3, drawing->height + 6.6, STYLE_TEXT(),
                         room, names[i]);
        x += width + KEY_GAP;
    }
    drawing->height += count > 0 ? LEGEND_LINE + 2 : 0;
}
