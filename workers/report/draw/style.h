/* What all figures share: colours, type, markers, a heading and a legend.
 *
 * No type is smaller than 7 points. Series differ in marker or dash as well as in colour, and the
 * colours are Okabe and Ito's, which colour-blind readers can tell apart.
 */
#ifndef WORKERS_REPORT_DRAW_STYLE_H
#define WORKERS_REPORT_DRAW_STYLE_H

#include "workers/report/draw/drawing.h"

#define STYLE_INK 0xff1b2430u
#define STYLE_SOFT 0xff566170u
#define STYLE_RULE 0xff9aa3afu
#define STYLE_FAINT 0xffe6e9eeu
#define STYLE_PAPER 0xffffffffu

#define STYLE_TEXT(...) ((struct font){.size = 7.5, .colour = STYLE_INK, __VA_ARGS__})
#define STYLE_SMALL(...) ((struct font){.size = 7, .colour = STYLE_SOFT, __VA_ARGS__})

enum { STYLE_SERIES = 8, STYLE_MARGIN = 2 };

/* Colours and markers repeat after STYLE_SERIES. */
uint32_t style_colour(size_t series);
void style_marker(struct drawing *drawing, size_t series, struct spot centre, bool hollow);

/* A line in the series' colour and, if `dashed`, its pattern. */
struct paint style_line(size_t series, bool dashed);

uint32_t style_translucent(uint32_t colour, double opacity);

/* From near white at 0 to dark blue at 1, darkening all the way. */
uint32_t style_shade(double share);

/* Starts a figure of the given width. Its height is that of the heading, and grows as it is drawn.
 * `subtitle` may be empty. */
struct drawing *style_figure(double width, const char *title, const char *subtitle);

enum style_key { STYLE_KEY_MARKER, STYLE_KEY_DASH, STYLE_KEY_SWATCH };

/* Adds a legend below what the figure has so far. */
void style_legend(struct drawing *drawing, const char *const *names, size_t count,
                  enum style_key key);

#endif
