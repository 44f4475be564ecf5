/* Replays a drawing's marks on a cairo surface. Pango sets the text, so names in any script get a
 * font that has their letters, and fonts are embedded in a PDF. */
#include <cairo-pdf.h>
#include <math.h>
#include <pango/pangocairo.h>

#include "workers/data/codecs/plain_png.h"
#include "workers/report/draw/print.h"

static void set_colour(cairo_t *cairo, uint32_t colour)
{
    cairo_set_source_rgba(cairo, (colour >> 16 & 0xff) / 255.0, (colour >> 8 & 0xff) / 255.0,
                          (colour & 0xff) / 255.0, (colour >> 24) / 255.0);
}

static void print_path(cairo_t *cairo, const struct mark *mark)
{
    const struct step *steps = (const struct step *)(void *)mark->steps->data;
    for (guint i = 0; i < mark->steps->len; i += steps[i].verb == 'C' ? 3 : 1) {
        struct spot to = steps[i].to;
        if (steps[i].verb == 'M')
            cairo_move_to(cairo, to.x, to.y);
        else if (steps[i].verb == 'L')
            cairo_line_to(cairo, to.x, to.y);
        else if (steps[i].verb == 'C')
            cairo_curve_to(cairo, to.x, to.y, steps[i + 1].to.x, steps[i + 1].to.y,
                           steps[i + 2].to.x, steps[i + 2].to.y);
        else
            cairo_close_path(cairo);
    }
    if (mark->paint.fill != 0) {
        set_colour(cairo, mark->paint.fill);
        cairo_fill_preserve(cairo);
    }
    if (mark->paint.stroke != 0) {
        set_colour(cairo, mark->paint.stroke);
        cairo_set_line_width(cairo, mark->paint.width);
        cairo_set_dash(cairo, &mark->paint.dash, mark->paint.dash > 0, 0);
        cairo_stroke_preserve(cairo);
    }
}

static void print_text(cairo_t *cairo, PangoLayout *layout, const struct mark *mark)
{
    PangoFontDescription *face = pango_font_description_new();
    pango_font_description_set_family_static(face, DRAWING_FONTS);
    pango_font_description_set_absolute_size(face, mark->font.size * PANGO_SCALE);
    pango_font_description_set_weight(face,
                                      mark->font.bold ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL);
    pango_layout_set_font_description(layout, face);
    pango_font_description_free(face);
    pango_layout_set_text(layout, mark->text, -1);
    int width;
    pango_layout_get_size(layout, &width, NULL);
    cairo_translate(cairo, mark->box.x, mark->box.y);
    cairo_rotate(cairo, mark->font.upwards ? -G_PI / 2 : 0);
    cairo_move_to(cairo, -0.5 * mark->font.anchor * width / PANGO_SCALE, 0);
    set_colour(cairo, mark->font.colour);
    pango_cairo_show_layout_line(cairo, pango_layout_get_line_readonly(layout, 0));
}

static void print_picture(cairo_t *cairo, const struct mark *mark)
{
    struct image_size size = mark->size;
    cairo_surface_t *picture =
        cairo_image_surface_create(CAIRO_FORMAT_RGB24, size.width, size.height);
    unsigned char *row = cairo_image_surface_get_data(picture);
    const uint8_t *rgb = mark->rgb;
    for (int y = 0; row && y < size.height; y++, row += cairo_image_surface_get_stride(picture))
        for (int x = 0; x < size.width; x++, rgb += 3)
            ((uint32_t *)(void *)row)[x] = (uint32_t)(rgb[0] << 16 | rgb[1] << 8 | rgb[2]);
    cairo_surface_mark_dirty(picture);
    cairo_translate(cairo, mark->box.x, mark->box.y);
    cairo_scale(cairo, mark->box.width / size.width, mark->box.height / size.height);
    cairo_set_source_surface(cairo, picture, 0, 0);
    cairo_pattern_set_extend(cairo_get_source(cairo), CAIRO_EXTEND_PAD);
    cairo_rectangle(cairo, 0, 0, size.width, size.height);
    cairo_fill(cairo);
    cairo_surface_destroy(picture);
}

/* Unhinted, so that text has the widths that the layout reckoned with. */
static PangoLayout *create_layout(cairo_t *cairo)
{
    PangoLayout *layout = pango_cairo_create_layout(cairo);
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    pango_cairo_context_set_font_options(pango_layout_get_context(layout), options);
    pango_context_set_round_glyph_positions(pango_layout_get_context(layout), FALSE);
    cairo_font_options_destroy(options);
    return layout;
}

static cairo_status_t print_marks(cairo_surface_t *surface, const struct drawing *drawing,
                                  double scale)
{
    cairo_t *cairo = cairo_create(surface);
    cairo_scale(cairo, scale, scale);
    cairo_set_line_cap(cairo, CAIRO_LINE_CAP_ROUND);
    cairo_set_line_join(cairo, CAIRO_LINE_JOIN_ROUND);
    set_colour(cairo, 0xffffffff);
    cairo_paint(cairo);
    PangoLayout *layout = create_layout(cairo);
    for (guint i = 0; i < drawing->marks->len; i++) {
        const struct mark *mark = &g_array_index(drawing->marks, struct mark, i);
        cairo_save(cairo);
        cairo_new_path(cairo);
        if (mark->kind == MARK_PATH)
            print_path(cairo, mark);
        else if (mark->kind == MARK_TEXT)
            print_text(cairo, layout, mark);
        else
            print_picture(cairo, mark);
        cairo_restore(cairo);
    }
    g_object_unref(layout);
    cairo_status_t status = cairo_status(cairo);
    cairo_destroy(cairo);
    return status;
}

static cairo_status_t gather(void *out, const unsigned char *bytes, unsigned size)
{
    g_string_append_len(out, (const char *)bytes, size);
    return CAIRO_STATUS_SUCCESS;
}

/* Cairo's own encoder takes longer than all the drawing. */
static void append_png(GString *out, cairo_surface_t *surface)
{
    cairo_surface_flush(surface);
    struct image_size size = {cairo_image_surface_get_width(surface),
                              cairo_image_surface_get_height(surface)};
    g_autofree uint8_t *rgb = g_malloc(image_bytes(size));
    uint8_t *next = rgb;
    for (size_t y = 0; y < (size_t)size.height; y++) {
        const uint32_t *row = (const void *)(cairo_image_surface_get_data(surface) +
                                             y * cairo_image_surface_get_stride(surface));
        for (int x = 0; x < size.width; x++) {
            *next++ = (uint8_t)(row[x] >> 16);
            *next++ = (uint8_t)(row[x] >> 8);
            *next++ = (uint8_t)row[x];
        }
    }
    g_autoptr(GByteArray) file = plain_png_encode(size, rgb);
    gather(out, file->data, file->len);
}

static bool append(GString *out, const struct drawing *drawing, double dots_per_point,
                   GError **error)
{
    bool raster = dots_per_point > 0;
    cairo_surface_t *surface =
        raster ? cairo_image_surface_create(CAIRO_FORMAT_RGB24,
                                            (int)ceil(drawing->width * dots_per_point),
                                            (int)ceil(drawing->height * dots_per_point))
               : cairo_pdf_surface_create_for_stream(gather, out, drawing->width, drawing->height);
    cairo_status_t status = print_marks(surface, drawing, raster ? dots_per_point : 1);
    if (raster && status == CAIRO_STATUS_SUCCESS)
        append_png(out, surface);
    cairo_surface_destroy(surface);
    return status == CAIRO_STATUS_SUCCESS ||
           error_failed(error, "cannot draw a figure: %s", cairo_status_to_string(status));
}

__attribute__((visibility("default"))) const struct printer groundwork_printer = {append};
