/* Held-out images with their slots, reconstructions and facts, the worst first. */
#include <string.h>

#include "workers/report/draw/style.h"
#include "workers/report/sections/diagnostics.h"
#include "workers/report/sections/sections.h"
#include "workers/report/sections/tables.h"

enum { EXPORTED_CASES = 4, PICTURE_GAP = 3 };

static char *address_of(const struct record *record, const json_t *entry, const char *member)
{
    g_autofree char *path = outcome_path(record->outcome, tree_text(entry, member));
    return json_object_get(entry, member) ? drawing_address_of(path) : NULL;
}

static bool is_wrong(const json_t *object)
{
    return strcmp(tree_text(object, "state"), "right") != 0;
}

/* A number in the colour of the object's slot. `place` is further style. */
static void write_pin(struct page *page, const json_t *object, size_t number, const char *place)
{
    const char *colour = tree_text(object, "colour");
    page_printf(page, "<span class=pin style=\"background:#%06x;%s\">%zu</span>",
                *colour ? (unsigned)g_ascii_strtoull(colour + 1, NULL, 16) & 0xffffff : 0xffffff,
                place, number);
}

static void write_pinned(struct page *page, const json_t *entry, const char *address)
{
    size_t index;
    json_t *object;
    page_printf(
        page, "<div class=pinned><img alt=\"What the model found\" width=%d height=%d src=\"%s\">",
        tree_int(entry, "width"), tree_int(entry, "height"), address);
    json_array_foreach (json_object_get(entry, "objects"), index, object) {
        g_autofree char *place =
            g_strdup_printf("left:%.1f%%;top:%.1f%%", 100 * CLAMP(tree_real(object, "x"), 0.06, 1),
                            100 * CLAMP(tree_real(object, "y"), 0.1, 1));
        write_pin(page, object, index + 1, place);
    }
    page_printf(page, "</div>");
}

static void write_pictures(struct page *page, const struct record *record, const json_t *entry)
{
    g_autofree char *picture = address_of(record, entry, "picture");
    g_autofree char *slots = address_of(record, entry, "slots");
    g_autofree char *redrawn = address_of(record, entry, "reconstruction");
    int width = tree_int(entry, "width"), height = tree_int(entry, "height");
    page_printf(page, "<div class=pictures>");
    if (picture && slots)
        page_printf(page, "<img alt=\"The image\" width=%d height=%d src=\"%s\">", width, height,
                    picture);
    if (picture || slots)
        write_pinned(page, entry, slots ? slots : picture);
    page_printf(page, "</div>");
    if (redrawn)
        page_printf(page,
                    "<span class=redrawn><img alt=\"\" src=\"%s\" style=\"aspect-ratio:%d/%d\">"
                    "reconstruction</span>",
                    redrawn, width, height);
}

static void write_fact(struct page *page, const json_t *fact)
{
    const char *predicted = tree_text(fact, "predicted"), *truth = tree_text(fact, "true");
    g_autofree char *chance =
        json_object_get(fact, "probability")
            ? g_strdup_printf(", probability %.2f", tree_real(fact, "probability"))
            : g_strdup("");
    if (tree_flag(fact, "wrong") && *predicted && *truth)
        page_printf(page, "<mark title=\"%s%s\"><s>%s</s> %s</mark> ", tree_text(fact, "concept"),
                    chance, predicted, truth);
    else
        page_printf(page, "<span title=\"%s%s\">%s</span> ", tree_text(fact, "concept"), chance,
                    *predicted ? predicted : truth);
}

static void write_object(struct page *page, const json_t *object, size_t number)
{
    const char *state = tree_text(object, "state");
    size_t index;
    json_t *fact;
    page_printf(page, "<li>");
    write_pin(page, object, number, "");
    page_printf(page, "<div>");
    if (strcmp(state, "missed") == 0 || strcmp(state, "invented") == 0)
        page_printf(page, "<mark>%s</mark> ", state);
    json_array_foreach (json_object_get(object, "facts"), index, fact)
        write_fact(page, fact);
    page_printf(page, "</div>");
}

static void write_case(struct page *page, const struct record *record, const json_t *entry)
{
    int mistakes = tree_int(entry, "mistakes");
    size_t index;
    json_t *part;
    page_printf(page, "<div class=\"card case\"><header><h3>%s</h3>", tree_text(entry, "image"));
    if (mistakes > 0)
        page_printf(page, "<span class=\"badge wrong\">%d mistake%s</span></header>", mistakes,
                    mistakes > 1 ? "s" : "");
    else
        page_printf(page, "<span class=badge>all right</span></header>");
    write_pictures(page, record, entry);
    page_printf(page, "<ul>");
    json_array_foreach (json_object_get(entry, "objects"), index, part)
        write_object(page, part, index + 1);
    json_array_foreach (json_object_get(entry, "facts"), index, part) {
        page_printf(page, "<li><b>%s</b><div>", tree_text(part, "concept"));
        write_fact(page, part);
        page_printf(page, "</div>");
    }
    page_printf(page, "</ul></div>\n");
}

static void list_wrong_facts(GString *text, const json_t *holder)
{
    size_t index;
    json_t *fact;
    json_array_foreach (json_object_get(holder, "facts"), index, fact)
        if (tree_flag(fact, "wrong") && *tree_text(fact, "true") && *tree_text(fact, "predicted"))
            g_string_append_printf(text, "; %s taken for %s", tree_text(fact, "true"),
                                   tree_text(fact, "predicted"));
}

static void draw_case(struct drawing *figure, const struct record *record, const json_t *entry)
{
    static const char *const members[] = {"picture", "slots", "reconstruction"};
    double room = figure->width - 2 * STYLE_MARGIN, width = (room - 2 * PICTURE_GAP) / 3;
    double shape = tree_real(entry, "height") / MAX(tree_real(entry, "width"), 1);
    struct box box = {STYLE_MARGIN, figure->height, width, width * CLAMP(shape, 0.1, 3)};
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++, box.x += width + PICTURE_GAP) {
        g_autofree char *path = outcome_path(record->outcome, tree_text(entry, members[i]));
        if (json_object_get(entry, members[i]))
            drawing_picture(figure, box, path);
    }
    g_autoptr(GString) text = g_string_new(tree_text(entry, "image"));
    size_t index;
    json_t *object;
    json_array_foreach (json_object_get(entry, "objects"), index, object) {
        const char *state = tree_text(object, "state");
        g_autofree char *values = diagnostics_describe(object);
        if (strcmp(state, "wrong") == 0)
            list_wrong_facts(text, object);
        else if (is_wrong(object))
            g_string_append_printf(text, "; %s %s", state, values);
    }
    list_wrong_facts(text, entry);
    figure->height += box.height + 5 +
                      drawing_wrap_text(figure, STYLE_MARGIN, box.y + box.height + 8, STYLE_SMALL(),
                                        room, 3, text->str);
}

static void write_model(struct page *page, const GPtrArray *seeds, const char *context)
{
    const struct record *record;
    g_autoptr(json_t) diagnostics = diagnostics_read_first(seeds, &record);
    const json_t *entries = json_object_get(diagnostics, "gallery");
    if (json_array_size(entries) == 0)
        return;
    g_autofree char *subtitle =
        g_strdup_printf("%s, seed %s", context, record_text(record, COLUMN_SEED));
    bool has_slots = json_object_get(json_array_get(entries, 0), "slots");
    page_printf(page, "<p class=target>Setting: %s.%s</p>", subtitle,
                has_slots ? " The second picture outlines each slot." : "");
    page_open(page, has_slots ? "grid gallery folded" : "grid folded", NULL);
    for (size_t i = 0; i < json_array_size(entries); i++)
        write_case(page, record, json_array_get(entries, i));
    page_close(page);
    if (!page_exports(page))
        return;
    struct drawing *figure = style_figure(
        DRAWING_COLUMN, has_slots ? "Worst cases: image, slots and reconstruction" : "Worst cases",
        subtitle);
    for (size_t i = 0; i < MIN(json_array_size(entries), EXPORTED_CASES); i++)
        draw_case(figure, record, json_array_get(entries, i));
    g_autofree char *name = g_strconcat("Worst cases: ", subtitle, NULL);
    page_export_figure(page, name, figure);
}

void section_gallery(struct page *page, const struct material *material)
{
    g_autoptr(GPtrArray) records = merged_records(material->merged, "diagnose");
    if (material->with_images)
        tables_each_setting(page, records, write_model);
}
