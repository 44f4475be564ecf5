/* The UMAP of each concept's latent, for the first seed of each setting. */
#include <math.h>

#include "workers/report/draw/scatter.h"
#include "workers/report/draw/style.h"
#include "workers/report/sections/diagnostics.h"
#include "workers/report/sections/sections.h"
#include "workers/report/sections/tables.h"

static void write_map(struct page *page, const json_t *map, const char *subtitle)
{
    const json_t *points = json_object_get(map, "points");
    g_autoptr(GPtrArray) names = diagnostics_names(json_object_get(map, "values"));
    g_autofree struct dot *dots = g_new(struct dot, json_array_size(points));
    size_t index;
    json_t *point;
    json_array_foreach (points, index, point) {
        const json_t *value = json_array_get(point, 2);
        dots[index] = (struct dot){json_number_value(json_array_get(point, 0)),
                                   json_number_value(json_array_get(point, 1)),
                                   json_is_number(value) ? json_number_value(value) : NAN};
    }
    g_autofree char *title = g_strconcat("UMAP of ", tree_text(map, "name"), NULL);
    g_autofree char *name = g_strdup_printf("%s: %s", title, subtitle);
    page_figure(page, name,
                scatter_draw(dots, json_array_size(points), (const char *const *)names->pdata,
                             names->len, style_figure(DRAWING_COLUMN, title, subtitle)),
                NULL);
}

static void write_model(struct page *page, const GPtrArray *seeds, const char *context)
{
    const struct record *record;
    g_autoptr(json_t) diagnostics = diagnostics_read_first(seeds, &record);
    g_autofree char *subtitle =
        g_strdup_printf("%s, seed %s", context, record_text(record, COLUMN_SEED));
    size_t index;
    json_t *map;
    page_open(page, "grid folded", NULL);
    json_array_foreach (json_object_get(diagnostics, "maps"), index, map)
        if (page_wants(page))
            write_map(page, map, subtitle);
    page_close(page);
}

void section_latents(struct page *page, const struct material *material)
{
    g_autoptr(GPtrArray) records = merged_records(material->merged, "diagnose");
    tables_each_setting(page, records, write_model);
}
