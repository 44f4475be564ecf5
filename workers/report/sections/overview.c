/* One figure, two columns wide, that follows a run from an image to its facts, rules and scores. */
#include <math.h>

#include "workers/report/draw/style.h"
#include "workers/report/sections/curves.h"
#include "workers/report/sections/diagnostics.h"
#include "workers/report/sections/sections.h"
#include "workers/report/sections/tables.h"
#include "workers/report/sections/theories.h"

enum { PANEL = 164, PANEL_GAP = 12, BORDER = 6, MOST_RULES = 4, MOST_FACTS = 6, FACT_PITCH = 9 };

static void draw_number(struct drawing *panel, struct spot centre, size_t number)
{
    g_autofree char *text = g_strdup_printf("%zu", number);
    drawing_path(panel, (struct paint){STYLE_INK, STYLE_PAPER, 0.5, 0});
    drawing_box(panel, (struct box){centre.x - 4.2, centre.y - 4.2, 8.4, 8.4}, 4.2);
    drawing_text(panel, centre.x, centre.y + 2.5,
                 (struct font){7, STYLE_PAPER, FONT_MIDDLE, .bold = true}, text);
}

static struct spot centre_of(const json_t *object, struct box picture)
{
    return (struct spot){picture.x + picture.width * tree_real(object, "x"),
                         picture.y + picture.height * tree_real(object, "y")};
}

/* Beside the object, on the side that is furthest from the others. */
static struct spot place_number(const json_t *objects, size_t own, struct box picture)
{
    struct spot centre = centre_of(json_array_get(objects, own), picture), best = centre;
    double most = -1;
    for (int corner = 0; corner < 4; corner++) {
        struct spot spot = {centre.x + (corner % 2 ? 7 : -7), centre.y + (corner / 2 ? 7 : -7)};
        double clearance = 30;
        for (size_t i = 0; i < json_array_size(objects); i++) {
            struct spot other = centre_of(json_array_get(objects, i), picture);
            clearance =
                i == own ? clearance : fmin(clearance, hypot(other.x - spot.x, other.y - spot.y));
        }
        best = clearance > most ? spot : best;
        most = fmax(most, clearance);
    }
    return best;
}

static void draw_facts(struct drawing *panel, const json_t *entry, struct box picture)
{
    const json_t *objects = json_object_get(entry, "objects"),
                 *facts = json_object_get(entry, "facts");
    size_t total = json_array_size(objects) + json_array_size(facts);
    for (size_t i = 0; i < MIN(total, MOST_FACTS); i++, panel->height += FACT_PITCH) {
        const json_t *object = json_array_get(objects, i);
        const json_t *fact = json_array_get(facts, i - json_array_size(objects));
        g_autofree char *text = object ? diagnostics_describe(object)
                                       : g_strdup_printf("%s: %s", tree_text(fact, "concept"),
                                                         tree_text(fact, "predicted"));
        if (object) {
            draw_number(panel, place_number(objects, i, picture), i + 1);
            draw_number(panel, (struct spot){STYLE_MARGIN + 4.2, panel->height + 4.4}, i + 1);
        }
        drawing_fit_text(panel, STYLE_MARGIN + (object ? 12 : 0), panel->height + 7, STYLE_TEXT(),
                         PANEL - 16, text);
    }
    if (total > MOST_FACTS) {
        g_autofree char *more = g_strdup_printf("and %zu more", total - MOST_FACTS);
        drawing_text(panel, STYLE_MARGIN, (panel->height += FACT_PITCH) - 2, STYLE_SMALL(), more);
    }
}

/* Lower is better: the fewest mistakes, and then as many objects as there is room to list. */
static int rank_of(const json_t *entry)
{
    size_t objects = json_array_size(json_object_get(entry, "objects"));
    return (MOST_FACTS + 2) * MIN(tree_int(entry, "mistakes"), 1000) -
           (objects <= MOST_FACTS ? 1 + (int)objects : 0);
}

static struct drawing *draw_perception(const GPtrArray *records)
{
    g_autoptr(GPtrArray) settings = records_split(records, COLUMNS_OF_SETTING);
    if (settings->len == 0)
        return NULL;
    const struct record *record;
    g_autoptr(json_t) diagnostics =
        diagnostics_read_first(settings->pdata[settings->len - 1], &record);
    const json_t *entries = json_object_get(diagnostics, "gallery"), *entry = NULL;
    for (size_t i = 0; i < json_array_size(entries); i++)
        if (!entry || rank_of(json_array_get(entries, i)) < rank_of(entry))
            entry = json_array_get(entries, i);
    if (!entry)
        return NULL;
    g_autofree char *subtitle =
        g_strdup_printf("a held-out image %s; %s labels",
                        tree_int(entry, "mistakes") ? "with mistakes" : "with no mistake",
                        record_text(record, COLUMN_SUPERVISION));
    struct drawing *panel = style_figure(PANEL, "Images become facts", subtitle);
    double shape = CLAMP(tree_real(entry, "height") / fmax(tree_real(entry, "width"), 1), 0.1, 3);
    struct box box = {STYLE_MARGIN, panel->height, fmin(PANEL - 2 * STYLE_MARGIN, 104 / shape), 0};
    box.height = box.width * shape;
    g_autofree char *path = outcome_path(record->outcome, tree_text(entry, "picture"));
    drawing_picture(panel, box, path);
    panel->height += box.height + 4;
    draw_facts(panel, entry, box);
    return panel;
}

static struct drawing *draw_rules(const GPtrArray *rules)
{
    g_autoptr(GPtrArray) levels = records_split(rules->pdata[0], COLUMN(SUPERVISION));
    const struct record *top = records_first(levels->pdata[levels->len - 1]);
    g_autofree char *subtitle =
        record_describe(top, COLUMN(SUPERVISION) | COLUMN(TRAIN_SIZE) | COLUMN(REASONER));
    struct drawing *panel = style_figure(PANEL, "Facts become rules", subtitle);
    for (guint i = 0; i < MIN(rules->len, MOST_RULES); i++) {
        g_autoptr(GPtrArray) seeds = records_where(rules->pdata[i], COLUMN_SUPERVISION,
                                                   record_text(top, COLUMN_SUPERVISION));
        g_autoptr(GPtrArray) theories = theories_gather(seeds);
        if (theories->len == 0)
            continue;
        const GPtrArray *commonest = theories->pdata[0];
        struct estimate score = estimate_of(seeds, "f1", NULL);
        g_autofree char *detail = g_strdup_printf("%u of %u seed%s; mean F1 %.3f%s", commonest->len,
                                                  seeds->len, seeds->len > 1 ? "s" : "", score.mean,
                                                  score.missing ? ", some missing" : "");
        struct drawing *card = drawing_create(PANEL, 0);
        drawing_fit_text(card, 10, 12, STYLE_SMALL(), PANEL - 18,
                         record_text(records_first(seeds), COLUMN_RULE));
        g_autofree char *text = theory_text(commonest);
        double height = drawing_wrap_text(
            card, 10, 23.5, (struct font){8.5, STYLE_INK, .bold = true}, PANEL - 18, 3, text);
        drawing_text(card, 10, 23.5 + height, STYLE_SMALL(), detail);
        struct box box = {STYLE_MARGIN, panel->height, PANEL - 2 * STYLE_MARGIN, height + 31};
        drawing_path(panel, (struct paint){.fill = style_translucent(style_colour(i), 0.09)});
        drawing_box(panel, box, 0);
        drawing_path(panel, (struct paint){.fill = style_colour(i)});
        drawing_box(panel, (struct box){box.x, box.y, 2, box.height}, 0);
        drawing_absorb(panel, card, 0, panel->height);
        panel->height += box.height + 6;
    }
    return panel;
}

static struct drawing *draw_scores(const GPtrArray *rules)
{
    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    for (guint i = 0; i < MIN(rules->len, MOST_RULES); i++)
        g_ptr_array_extend(shown, rules->pdata[i], NULL, NULL);
    g_autoptr(Chart) chart = curves_chart(shown, COLUMN(RULE), "f1", "F1 on held-out images");
    g_autofree char *subtitle = tables_context(shown, COLUMN(DATASET) | COLUMN(REASONER));
    return chart_draw(chart, style_figure(PANEL, "F1 against labels", subtitle));
}

void section_overview(struct page *page, const struct material *material)
{
    g_autoptr(GPtrArray) models = merged_records(material->merged, "diagnose");
    g_autoptr(GPtrArray) reasoning = merged_records(material->merged, "reason");
    g_autoptr(GPtrArray) predicted = records_where(reasoning, COLUMN_FACTS, "predicted");
    g_autoptr(GPtrArray) settings =
        records_split(predicted, COLUMNS_OF_SETTING & ~(COLUMN(RULE) | COLUMN(SUPERVISION)));
    if (settings->len == 0)
        return;
    g_autoptr(GPtrArray) rules = records_split(settings->pdata[0], COLUMN(RULE));
    struct drawing *panels[] = {material->with_images ? draw_perception(models) : NULL,
                                draw_rules(rules), draw_scores(rules)};
    struct drawing *figure = drawing_create(BORDER, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(panels); i++) {
        if (!panels[i])
            continue;
        figure->height = fmax(figure->height, panels[i]->height + 2 * BORDER);
        drawing_absorb(figure, panels[i], figure->width, BORDER);
        figure->width += PANEL + PANEL_GAP;
    }
    figure->width += BORDER - PANEL_GAP;
    page_export_figure(page, "Overview", figure);
}
