#include "workers/report/overlay.h"

#include <math.h>

#define INK 0xff1a1a1a
#define OPAQUE 0xff000000

enum { MARGIN = 14, RADIUS = 12, LINE = 28, LINES_A_FACT = 6, LEAST_WIDTH = 480 };

#define SURE 0.9f /* an object's probabilities are written out only below this */

static const struct font text_font = {.size = 18, .colour = INK};

struct sheet {
    const struct overlay *overlay;
    struct drawing *drawing;
    struct box picture;
    int count; /* of the objects shown, which are the likeliest and so come first */
    struct spot centres[FACTS_MAX_OBJECTS], badges[FACTS_MAX_OBJECTS];
};

static void draw_disc(struct drawing *drawing, struct spot at, double radius, uint32_t colour)
{
    drawing_path(drawing, (struct paint){.fill = OPAQUE | colour, .stroke = INK, .width = 1});
    drawing_box(drawing, (struct box){at.x - radius, at.y - radius, 2 * radius, 2 * radius},
                radius);
}

static void draw_badge(const struct sheet *sheet, struct spot at, int object)
{
    g_autofree char *number = g_strdup_printf("%d", object + 1);
    draw_disc(sheet->drawing, at, RADIUS, sheet->overlay->colour_of(object));
    drawing_text(sheet->drawing, at.x, at.y + 5.5,
                 (struct font){.size = 15, .colour = INK, .anchor = FONT_MIDDLE, .bold = true},
                 number);
}

static struct spot keep_within(struct box box, struct spot at, double margin)
{
    return (struct spot){fmin(fmax(at.x, box.x + margin), box.x + box.width - margin),
                         fmin(fmax(at.y, box.y + margin), box.y + box.height - margin)};
}

/* Of some places around an object, the one furthest from all objects and from earlier badges. */
static struct spot place_badge(const struct sheet *sheet, int object)
{
    enum { PLACES = 12, REACH = 52 };
    struct spot centre = sheet->centres[object], best = centre;
    double most = -1;
    for (int place = 0; place < PLACES; place++) {
        double angle = 2 * G_PI * place / PLACES, room = REACH - 1;
        struct spot at = keep_within(
            sheet->picture,
            (struct spot){centre.x + REACH * sin(angle), centre.y - REACH * cos(angle)}, RADIUS);
        for (int i = 0; i < sheet->count + object; i++) {
            struct spot other =
                i < sheet->count ? sheet->centres[i] : sheet->badges[i - sheet->count];
            room = fmin(room, hypot(other.x - at.x, other.y - at.y));
        }
        if (room > most) {
            most = room;
            best = at;
        }
    }
    return best;
}

static void mark_objects(struct sheet *sheet)
{
    const struct overlay *overlay = sheet->overlay;
    struct box box = sheet->picture;
    for (int i = 0; i < facts_objects_in(overlay->facts, overlay->scene); i++) {
        const float *row = facts_object(overlay->facts, overlay->scene, i);
        struct spot at = {box.x + row[OBJECT_X] * box.width, box.y + row[OBJECT_Y] * box.height};
        sheet->centres[i] = keep_within(box, at, 0);
        sheet->count += overlay->doubtful || row[OBJECT_PRESENCE] >= FACTS_PRESENT;
    }
    for (int i = 0; i < sheet->count; i++) {
        struct spot from = sheet->centres[i], to = sheet->badges[i] = place_badge(sheet, i);
        drawing_path(sheet->drawing,
                     (struct paint){.stroke = OPAQUE | overlay->colour_of(i), .width = 2});
        drawing_segment(sheet->drawing, from.x, from.y, to.x, to.y);
        draw_disc(sheet->drawing, from, 3.5, overlay->colour_of(i));
    }
    for (int i = 0; i < sheet->count; i++)
        draw_badge(sheet, sheet->badges[i], i);
}

static void append_probability(GString *text, float probability)
{
    g_string_append_printf(text, " (%.0f%%)", floor(100.0 * probability));
}

/* Whether another concept of the scope has that value too, so that it needs its concept's name. */
static bool is_ambiguous(const struct schema *schema, const struct schema_concept *entry,
                         const char *value)
{
    for (int c = 0; c < schema->concept_count; c++)
        if (&schema->concepts[c] != entry && schema->concepts[c].scope == entry->scope &&
            schema_find_value(&schema->concepts[c], value) >= 0)
            return true;
    return false;
}

static void append_fact(GString *text, const struct schema *schema,
                        const struct schema_concept *entry, const float *row)
{
    if (entry->kind == CONCEPT_NUMERIC) {
        g_string_append_printf(text, "%s: %.4g", entry->name, row[entry->column]);
        return;
    }
    int index = MAX(facts_value(entry, row), 0);
    const char *value = entry->values[index];
    if (entry->scope == CONCEPT_OF_IMAGE || !g_unichar_isalpha(g_utf8_get_char(value)) ||
        is_ambiguous(schema, entry, value))
        g_string_append_printf(text, "%s: ", entry->name);
    g_string_append(text, value);
    if (entry->scope == CONCEPT_OF_IMAGE || row[entry->column + index] < SURE)
        append_probability(text, row[entry->column + index]);
}

static char *caption_object(const struct schema *schema, const float *row)
{
    GString *text = g_string_new(NULL);
    for (int c = 0; c < schema->concept_count; c++) {
        const struct schema_concept *entry = &schema->concepts[c];
        if (entry->scope == CONCEPT_OF_OBJECT && entry->kind != CONCEPT_POSITION)
            append_fact(g_string_append(text, text->len ? ", " : ""), schema, entry, row);
    }
    if (row[OBJECT_PRESENCE] < SURE || text->len == 0)
        append_probability(g_string_append(text, text->len ? ", present" : "present"),
                           row[OBJECT_PRESENCE]);
    return g_string_free(text, FALSE);
}

/* The objects' captions, then one for each concept of the whole image. */
static GPtrArray *list_captions(const struct sheet *sheet)
{
    const struct facts *facts = sheet->overlay->facts;
    const struct schema *schema = facts->schema;
    size_t scene = sheet->overlay->scene;
    GPtrArray *captions = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < sheet->count; i++)
        g_ptr_array_add(captions, caption_object(schema, facts_object(facts, scene, i)));
    for (int c = 0; c < schema->concept_count; c++) {
        if (schema->concepts[c].scope != CONCEPT_OF_IMAGE)
            continue;
        GString *text = g_string_new(NULL);
        append_fact(text, schema, &schema->concepts[c], facts_image(facts, scene));
        g_ptr_array_add(captions, g_string_free(text, FALSE));
    }
    if (captions->len == 0)
        g_ptr_array_add(captions, g_strdup("no objects"));
    return captions;
}

/* In as many columns as the longest caption allows, each read downwards. */
static void write_captions(const struct sheet *sheet)
{
    g_autoptr(GPtrArray) captions = list_captions(sheet);
    struct drawing *drawing = sheet->drawing;
    double indent = sheet->count ? 2 * RADIUS + 8 : 0, widest = 0, span = drawing->width - MARGIN;
    for (guint i = 0; i < captions->len; i++)
        widest = fmax(widest, drawing_text_width(text_font, captions->pdata[i]));
    int columns = CLAMP((int)(span / (indent + widest + MARGIN)), 1, 3);
    int rows = ((int)captions->len + columns - 1) / columns;
    double y = 0;
    for (int i = 0; i < (int)captions->len; i++) {
        int column = i / rows;
        double x = MARGIN + column * span / columns;
        y = i % rows == 0 ? sheet->picture.height + MARGIN + RADIUS : y;
        if (i < sheet->count)
            draw_badge(sheet, (struct spot){x + RADIUS, y}, i);
        y += fmax(LINE, drawing_wrap_text(drawing, x + indent, y + 6, text_font,
                                          span / columns - indent - MARGIN, LINES_A_FACT,
                                          captions->pdata[i]));
        drawing->height = fmax(drawing->height, y);
    }
}

struct drawing *overlay_draw(const struct overlay *overlay)
{
    struct image_size size = overlay->size;
    int width = MAX(size.width, LEAST_WIDTH), left = (width - size.width) / 2;
    struct sheet sheet = {.overlay = overlay,
                          .drawing = drawing_create(width, size.height),
                          .picture = {left, 0, size.width, size.height}};
    struct mark picture = {MARK_PICTURE, .box = sheet.picture, .size = size,
                           .rgb = g_memdup2(overlay->rgb, image_bytes(size))};
    g_array_append_val(sheet.drawing->marks, picture);
    mark_objects(&sheet);
    write_captions(&sheet);
    return sheet.drawing;
}
