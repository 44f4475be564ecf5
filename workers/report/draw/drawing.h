/* A figure as a list of marks, from which its SVG, PDF and PNG forms are all made.
 *
 * Lengths are in points, from the top left corner. A colour is 0xAARRGGBB, and 0 paints nothing.
 */
#ifndef WORKERS_REPORT_DRAW_DRAWING_H
#define WORKERS_REPORT_DRAW_DRAWING_H

#include "workers/data/image.h"

#define DRAWING_FONTS "Helvetica,Arial,Liberation Sans,sans-serif" /* the first three match */

enum { DRAWING_COLUMN = 240 }; /* the width of one column of a two-column paper */

struct spot {
    double x, y;
};

struct box {
    double x, y, width, height;
};

struct paint {
    uint32_t fill, stroke;
    double width; /* of the stroke, whose ends are round */
    double dash;  /* the length of a dash and of a gap; 0 for a solid line */
};

struct font {
    double size;
    uint32_t colour;
    enum { FONT_START, FONT_MIDDLE, FONT_END } anchor;
    bool bold, upwards;
};

/* The verbs are SVG's: M, L and Z, and C with its three spots in three steps. */
struct step {
    char verb;
    struct spot to;
};

struct mark {
    enum { MARK_PATH, MARK_TEXT, MARK_PICTURE } kind;
    struct paint paint;
    GArray *steps;
    struct font font;
    char *text;     /* on one line, without control characters */
    struct box box; /* of a picture; for a text, x and y are its anchor on the baseline */
    char *address;  /* a picture's file as a data: address */
    uint8_t *rgb;
    struct image_size size;
};

struct drawing {
    double width, height;
    GArray *marks; /* from the back to the front */
};

struct drawing *drawing_create(double width, double height);
void drawing_destroy(struct drawing *drawing); /* accepts NULL */

typedef struct drawing Drawing;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Drawing, drawing_destroy)

/* Starts a path, to which the functions below add. */
void drawing_path(struct drawing *drawing, struct paint paint);
void drawing_move(struct drawing *drawing, double x, double y);
void drawing_line(struct drawing *drawing, double x, double y);
void drawing_curve(struct drawing *drawing, struct spot leaving, struct spot arriving,
                   struct spot end);
void drawing_close(struct drawing *drawing);
void drawing_segment(struct drawing *drawing, double x0, double y0, double x1, double y1);
void drawing_box(struct drawing *drawing, struct box box, double corner_radius);

void drawing_text(struct drawing *drawing, double x, double y, struct font font, const char *text);

/* The same, ending in an ellipsis if it is wider than `room`. */
void drawing_fit_text(struct drawing *drawing, double x, double y, struct font font, double room,
                      const char *text);

/* Breaks a text into at most `most` lines, the first on the baseline y. Returns their height. */
double drawing_wrap_text(struct drawing *drawing, double x, double y, struct font font, double room,
                         int most, const char *text);

double drawing_text_width(struct font font, const char *text);

/* Stretches a PNG or JPEG file over `box`. One that cannot be read leaves a grey box. */
void drawing_picture(struct drawing *drawing, struct box box, const char *path);

/* Moves the marks of `part`, which is destroyed, into the drawing with their origin at (x, y). */
void drawing_absorb(struct drawing *drawing, struct drawing *part, double x, double y);

/* A PNG or JPEG file as a data: address, for the caller to free; NULL if it cannot be read. */
char *drawing_address_of(const char *path);

#endif
