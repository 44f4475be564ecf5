#include "workers/report/draw/svg.h"

#include "logic/text.h"
#include "workers/report/page/escape.h"

static void append_number(GString *out, const char *before, double number)
{
    text_append_rounded(g_string_append(out, before), (float)number, 1);
}

static void append_attribute(GString *out, const char *name, double number)
{
    g_string_append(g_string_append(g_string_append_c(out, ' '), name), "=\"");
    text_append_rounded(out, (float)number, 2);
    g_string_append_c(out, '"');
}

static void append_colour(GString *out, const char *name, uint32_t colour)
{
    if (colour != 0)
        g_string_append_printf(out, " %s=\"#%06x\"", name, colour & 0xffffff);
    if (colour != 0 && colour >> 24 != 0xff)
        g_string_append_printf(out, " %s-opacity=\"%.2f\"", name, (colour >> 24) / 255.0);
}

static void append_path(GString *out, const struct mark *mark)
{
    g_string_append(out, "<path d=\"");
    char last = 0;
    for (guint i = 0; i < mark->steps->len; i++) {
        struct step step = g_array_index(mark->steps, struct step, i);
        g_string_append_c(out, step.verb == last && last != 'M' ? ' ' : step.verb);
        last = step.verb;
        if (step.verb != 'Z') {
            append_number(out, "", step.to.x);
            append_number(out, " ", step.to.y);
        }
    }
    g_string_append_c(out, '"');
    append_colour(out, "fill", mark->paint.fill);
    append_colour(out, "stroke", mark->paint.stroke);
    if (mark->paint.stroke != 0)
        append_attribute(out, "stroke-width", mark->paint.width);
    if (mark->paint.dash > 0)
        append_attribute(out, "stroke-dasharray", mark->paint.dash);
    g_string_append(out, "/>");
}

static void append_text(GString *out, const struct mark *mark)
{
    static const char *const anchors[] = {"", " text-anchor=\"middle\"", " text-anchor=\"end\""};
    g_string_append(out, "<text");
    if (mark->font.upwards) {
        append_number(out, " transform=\"translate(", mark->box.x);
        append_number(out, " ", mark->box.y);
        g_string_append(out, ") rotate(-90)\"");
    } else {
        append_attribute(out, "x", mark->box.x);
        append_attribute(out, "y", mark->box.y);
    }
    append_attribute(out, "font-size", mark->font.size);
    append_colour(out, "fill", mark->font.colour);
    g_string_append(out, anchors[mark->font.anchor]);
    escape_html(g_string_append(out, mark->font.bold ? " font-weight=\"bold\">" : ">"), mark->text);
    g_string_append(out, "</text>");
}

static void append_picture(GString *out, const struct mark *mark)
{
    g_string_append(out, "<image preserveAspectRatio=\"none\"");
    append_attribute(out, "x", mark->box.x);
    append_attribute(out, "y", mark->box.y);
    append_attribute(out, "width", mark->box.width);
    append_attribute(out, "height", mark->box.height);
    g_string_append_printf(out, " href=\"%s\"/>", mark->address);
}

void svg_append(GString *out, const struct drawing *drawing, const char *description)
{
    g_string_append_printf(out,
                           "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%.0fpt\" "
                           "height=\"%.0fpt\" viewBox=\"0 0 %.0f %.0f\" fill=\"none\" "
                           "stroke-linecap=\"round\" stroke-linejoin=\"round\" "
                           "font-family=\"" DRAWING_FONTS "\" role=\"img\" aria-label=\"",
                           drawing->width, drawing->height, drawing->width, drawing->height);
    escape_html(out, description);
    g_string_append(out, "\"><rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>");
    for (guint i = 0; i < drawing->marks->len; i++) {
        const struct mark *mark = &g_array_index(drawing->marks, struct mark, i);
        if (mark->kind == MARK_PICTURE)
            append_picture(out, mark);
        else if (mark->kind == MARK_TEXT && *mark->text)
            append_text(out, mark);
        else if (mark->kind == MARK_PATH && mark->steps->len > 0)
            append_path(out, mark);
    }
    g_string_append(out, "</svg>");
}
