/* The head of the page: the runs' names, and what their grids hold. */
#include "workers/report/sections/sections.h"

enum { MOST_NAMED = 3 };

static char *title_of(const GPtrArray *runs)
{
    if (runs->len > MOST_NAMED)
        return g_strdup_printf("%u runs", runs->len);
    GString *title = g_string_new(NULL);
    for (guint i = 0; i < runs->len; i++)
        g_string_append_printf(title, "%s%s",
                               i == 0              ? ""
                               : i + 1 < runs->len ? ", "
                                                   : " and ",
                               ((struct run *)runs->pdata[i])->name);
    return g_string_free(title, FALSE);
}

static void write_count(struct page *page, const GPtrArray *records, enum column column,
                        const char *noun)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < records->len; i++)
        g_hash_table_add(seen, (void *)((struct record *)records->pdata[i])->cells[column]);
    g_hash_table_remove(seen, NULL);
    guint count = g_hash_table_size(seen);
    if (count > 0)
        page_printf(page, "<li>%u %s%s", count, noun, count > 1 ? "s" : "");
}

static void write_data_chips(struct page *page, const GPtrArray *runs)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < runs->len; i++) {
        size_t index;
        json_t *data;
        json_array_foreach (json_object_get(((struct run *)runs->pdata[i])->about, "data"), index,
                            data) {
            const char *layout = tree_text(data, "layout");
            bool unmarked = g_str_has_prefix(layout, "rendered") && !strstr(layout, "stand-in");
            if (*layout && g_hash_table_add(seen, (void *)layout))
                page_printf(page, "<li>%s%s", layout, unmarked ? STAND_IN_MARK : "");
        }
    }
}

char *section_head(struct page *page, const struct material *material)
{
    char *title = title_of(material->runs);
    g_autoptr(GPtrArray) records = merged_records(material->merged, NULL);
    bool whole = true;
    for (guint i = 0; i < records->len; i++)
        whole &= ((struct record *)records->pdata[i])->outcome->state == OUTCOME_DONE;
    page_printf(page, "<header class=head><p>Groundwork report</p><h1>%s</h1><ul>", title);
    if (!whole)
        page_printf(page, "<li class=warning>incomplete");
    write_data_chips(page, material->runs);
    write_count(page, records, COLUMN_MODEL, "model");
    write_count(page, records, COLUMN_SUPERVISION, "supervision level");
    write_count(page, records, COLUMN_RULE, "rule");
    write_count(page, records, COLUMN_REASONER, "reasoner");
    write_count(page, records, COLUMN_SEED, "seed");
    page_printf(page, "</ul></header>\n");
    return title;
}
