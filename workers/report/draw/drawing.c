#include "workers/report/draw/drawing.h"

#include <string.h>

#include "base/file.h"
#include "workers/report/draw/style.h"

enum { MAX_PICTURE_BYTES = 1 << 20, PIXELS_A_POINT = 3 };

static const double line_spacing = 1.25;

/* The advances of Helvetica's characters from the space to the tilde, in thousandths of its size.
 * Layout uses these and no installed font, so a figure is the same on every machine. */
static const short advances[] = {
    278, 278, 355, 556, 556, 889, 667, 191, 333, 333, 389, 584, 278, 333,  278, 278, 556, 556, 556,
    556, 556, 556, 556, 556, 556, 556, 278, 278, 584, 584, 584, 556, 1015, 667, 667, 722, 722, 667,
    611, 778, 722, 278, 500, 667, 556, 833, 722, 778, 667, 778, 722, 667,  611, 722, 667, 944, 667,
    667, 611, 278, 278, 278, 469, 556, 333, 556, 556, 500, 556, 556, 278,  556, 556, 222, 222, 500,
    222, 833, 556, 556, 556, 556, 333, 500, 278, 556, 500, 722, 500, 500,  500, 334, 260, 334, 584};

static void clear_mark(void *data)
{
    struct mark *mark = data;
    g_clear_pointer(&mark->steps, g_array_unref);
    g_free(mark->text);
    g_free(mark->address);
    g_free(mark->rgb);
}

struct drawing *drawing_create(double width, double height)
{
    struct drawing *drawing = g_new(struct drawing, 1);
    *drawing = (struct drawing){width, height, g_array_new(FALSE, FALSE, sizeof(struct mark))};
    g_array_set_clear_func(drawing->marks, clear_mark);
    return drawing;
}

void drawing_destroy(struct drawing *drawing)
{
    if (!drawing)
        return;
    g_array_unref(drawing->marks);
    g_free(drawing);
}

void drawing_path(struct drawing *drawing, struct paint paint)
{
    struct mark mark = {MARK_PATH, paint, .steps = g_array_new(FALSE, FALSE, sizeof(struct step))};
    g_array_append_val(drawing->marks, mark);
}

static void add_step(struct drawing *drawing, char verb, struct spot to)
{
    struct step step = {verb, to};
    g_array_append_val(g_array_index(drawing->marks, struct mark, drawing->marks->len - 1).steps,
                       step);
}

void drawing_move(struct drawing *drawing, double x, double y)
{
    add_step(drawing, 'M', (struct spot){x, y});
}

void drawing_line(struct drawing *drawing, double x, double y)
{
    add_step(drawing, 'L', (struct spot){x, y});
}

void drawing_curve(struct drawing *drawing, struct spot leaving, struct spot arriving,
                   struct spot end)
{
    add_step(drawing, 'C', leaving);
    add_step(drawing, 'C', arriving);
    add_step(drawing, 'C', end);
}

void drawing_close(struct drawing *drawing)
{
    add_step(drawing, 'Z', (struct spot){0, 0});
}

void drawing_segment(struct drawing *drawing, double x0, double y0, double x1, double y1)
{
    drawing_move(drawing, x0, y0);
    drawing_line(drawing, x1, y1);
}

void drawing_box(struct drawing *drawing, struct box box, double corner_radius)
{
    static const struct spot sides[] = {{0, -1}, {1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    double r = corner_radius, pull = 0.448 * r; /* of a Bézier quarter circle, from the corner */
    for (int i = 0; i < 4; i++) {
        struct spot in = sides[i], out = sides[i + 1];
        double x = box.x + (i == 1 || i == 2) * box.width, y = box.y + (i >= 2) * box.height;
        add_step(drawing, i == 0 ? 'M' : 'L', (struct spot){x - r * in.x, y - r * in.y});
        if (r > 0)
            drawing_curve(drawing, (struct spot){x - pull * in.x, y - pull * in.y},
                          (struct spot){x + pull * out.x, y + pull * out.y},
                          (struct spot){x + r * out.x, y + r * out.y});
    }
    drawing_close(drawing);
}

void drawing_text(struct drawing *drawing, double x, double y, struct font font, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *plain = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        g_string_append_unichar(plain, g_unichar_isprint(letter) ? letter : ' ');
    }
    struct mark mark = {MARK_TEXT, .font = font, .text = g_string_free(plain, FALSE),
                        .box = {x, y, 0, 0}};
    g_array_append_val(drawing->marks, mark);
}

static double advance_of(struct font font, const char *at)
{
    gunichar letter = g_utf8_get_char(at);
    int units = letter >= ' ' && letter <= '~' ? advances[letter - ' ']
                : g_unichar_iswide(letter)     ? 1000
                                               : 600;
    return units * font.size * (font.bold ? 1.08 : 1) / 1000;
}

double drawing_text_width(struct font font, const char *text)
{
    double width = 0;
    for (; *text; text = g_utf8_next_char(text))
        width += advance_of(font, text);
    return width;
}

/* The end of the longest start of `text` that fits. */
static const char *fitting_end(struct font font, double room, const char *text)
{
    while (*text && (room -= advance_of(font, text)) > -1e-6)
        text = g_utf8_next_char(text);
    return text;
}

void drawing_fit_text(struct drawing *drawing, double x, double y, struct font font, double room,
                      const char *text)
{
    g_autofree char *shortened =
        *fitting_end(font, room, text)
            ? g_strdup_printf("%.*s…", (int)(fitting_end(font, room - font.size, text) - text),
                              text)
            : NULL;
    drawing_text(drawing, x, y, font, shortened ? shortened : text);
}

double drawing_wrap_text(struct drawing *drawing, double x, double y, struct font font, double room,
                         int most, const char *text)
{
    double height = 0;
    for (const char *end; --most > 0 && *(end = fitting_end(font, room, text));) {
        const char *space = g_strrstr_len(text, end - text + 1, " ");
        g_autofree char *line = g_strndup(text, (gsize)((space ? space : end) - text));
        drawing_text(drawing, x, y + height, font, line);
        height += line_spacing * font.size;
        text = space ? space + 1 : end;
    }
    drawing_fit_text(drawing, x, y + height, font, room, text);
    return height + line_spacing * font.size;
}

char *drawing_address_of(const char *path)
{
    size_t size;
    g_autofree char *bytes = file_read(path, MAX_PICTURE_BYTES, &size, NULL);
    bool png = bytes && g_str_has_prefix(bytes, "\x89PNG");
    if (!png &&
        !(bytes && g_str_has_prefix(bytes, "\xff\xd8"))) /* no other file gets into a page */
        return NULL;
    g_autofree char *encoded = g_base64_encode((const guchar *)bytes, size);
    return g_strconcat("data:image/", png ? "png" : "jpeg", ";base64,", encoded, NULL);
}

void drawing_picture(struct drawing *drawing, struct box box, const char *path)
{
    struct image_size size = {(int)(PIXELS_A_POINT * box.width) + 1,
                              (int)(PIXELS_A_POINT * box.height) + 1};
    struct mark mark = {MARK_PICTURE, .box = box, .address = drawing_address_of(path),
                        .rgb = g_malloc(image_bytes(size)), .size = size};
    if (mark.address && image_load(path, size, mark.rgb, NULL, NULL)) {
        g_array_append_val(drawing->marks, mark);
        return;
    }
    clear_mark(&mark);
    drawing_path(drawing, (struct paint){.fill = STYLE_FAINT});
    drawing_box(drawing, box, 0);
}

void drawing_absorb(struct drawing *drawing, struct drawing *part, double x, double y)
{
    for (guint i = 0; i < part->marks->len; i++) {
        struct mark *mark = &g_array_index(part->marks, struct mark, i);
        mark->box.x += x;
        mark->box.y += y;
        for (guint s = 0; mark->steps && s < mark->steps->len; s++) {
            g_array_index(mark->steps, struct step, s).to.x += x;
            g_array_index(mark->steps, struct step, s).to.y += y;
        }
    }
    g_array_append_vals(drawing->marks, part->marks->data, part->marks->len);
    g_array_set_clear_func(part->marks, NULL);
    drawing_destroy(part);
}
