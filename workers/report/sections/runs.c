/* What a reader must know of the runs: in the head, in warnings, and at the end in full. */
#include <string.h>

#include "workers/report/results/setups.h"
#include "workers/report/sections/sections.h"

enum { MOST_NAMED = 3 };

struct tally {
    int reported[3]; /* tasks that fill rows of the results, by their state */
    int total;
};

static struct tally tally_of(const struct run *run)
{
    struct tally tally = {0};
    for (guint i = 0; i < run->outcomes->len; i++) {
        const struct outcome *outcome = run->outcomes->pdata[i];
        tally.reported[outcome->state] += outcome->rows->len > 0;
        tally.total += outcome->rows->len > 0;
    }
    return tally;
}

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

void section_warnings(struct page *page, const struct material *material)
{
    for (guint i = 0; i < material->runs->len; i++) {
        const struct run *run = material->runs->pdata[i];
        struct tally tally = tally_of(run);
        bool running = strcmp(run->state, "running") == 0;
        if (tally.reported[OUTCOME_DONE] == tally.total && (tally.total > 0 || !running))
            continue;
        page_printf(page, "<p class=notice><b>%s %s.</b> It has %d of its %d results", run->name,
                    running ? "is still running" : "is incomplete", tally.reported[OUTCOME_DONE],
                    tally.total);
        if (tally.reported[OUTCOME_FAILED] > 0)
            page_printf(page, ", and <a href=#runs>%d failed</a>", tally.reported[OUTCOME_FAILED]);
        page_printf(page, ". Whatever lacks one is marked.%s</p>\n",
                    running ? "" : " Running the job again carries on.");
    }
}

static struct sheet *tabulate_runs(const GPtrArray *runs)
{
    static const char *const headings[] = {"run",    "job",   "state", "done",
                                           "failed", "to do", "build", "processor"};
    struct sheet *sheet = sheet_create("Runs", "The counts are of tasks that report results.");
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
        sheet_add_heading(sheet, headings[i]);
    sheet->labels = 1;
    for (guint i = 0; i < runs->len; i++) {
        const struct run *run = runs->pdata[i];
        struct tally tally = tally_of(run);
        g_autofree char *job = g_path_get_basename(tree_text(run->about, "job"));
        sheet_add_text(sheet, run->name);
        sheet_add_text(sheet, job);
        sheet_add_text(sheet, run->state);
        for (int state = OUTCOME_DONE; state >= OUTCOME_PENDING; state--)
            sheet_add_text(sheet, sheet_format(sheet, "%d", tally.reported[state]));
        sheet_add_text(sheet, tree_text(run->about, "build"));
        sheet_add_text(sheet, tree_text(json_object_get(run->about, "hardware"), "processor"));
    }
    return sheet;
}

static struct sheet *tabulate_differences(const GPtrArray *runs)
{
    struct sheet *sheet =
        sheet_create("What differs between the runs",
                     "Runs that differ in any of these are compared and never averaged together.");
    g_autoptr(json_t) differences = setups_differences(runs);
    sheet_add_heading(sheet, "setting");
    sheet->labels = 1;
    for (guint i = 0; i < runs->len; i++)
        sheet_add_heading(sheet, ((struct run *)runs->pdata[i])->name);
    const char *key;
    json_t *values;
    json_object_foreach (differences, key, values) {
        sheet_add_text(sheet, key);
        for (guint i = 0; i < runs->len; i++) {
            const char *text = json_string_value(json_array_get(values, i));
            sheet_add(sheet, (struct entry){*text ? text : "not set",
                                            .tone = *text ? TONE_PLAIN : TONE_FAINT});
        }
    }
    return sheet;
}

static struct sheet *tabulate_failures(const GPtrArray *runs)
{
    struct sheet *sheet = sheet_create(
        "Failed tasks", "The command 'groundwork status DIR --log ID' shows a task's log.");
    static const char *const headings[] = {"run", "id", "task", "error"};
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
        sheet_add_heading(sheet, headings[i]);
    sheet->labels = 1;
    sheet->prose = true;
    for (guint r = 0; r < runs->len; r++) {
        const struct run *run = runs->pdata[r];
        for (guint i = 0; i < run->outcomes->len; i++) {
            const struct outcome *outcome = run->outcomes->pdata[i];
            if (outcome->state != OUTCOME_FAILED || !outcome->error)
                continue;
            g_autofree char *id =
                g_utf8_substring(outcome->id, 0, MIN(g_utf8_strlen(outcome->id, -1), 8));
            sheet_add_text(sheet, run->name);
            sheet_add_text(sheet, id);
            sheet_add_text(sheet, outcome->label);
            sheet_add_text(sheet, outcome->error);
        }
    }
    return sheet;
}

void section_runs(struct page *page, const struct material *material)
{
    page_sheet(page, tabulate_runs(material->runs));
    page_sheet(page, tabulate_differences(material->runs));
    page_sheet(page, tabulate_failures(material->runs));
    page_open(page, "tabs", NULL);
    for (guint i = 0; i < material->runs->len; i++) {
        const struct run *run = material->runs->pdata[i];
        page_open(page, "tab", run->name);
        section_timeline(page, run);
        page_close(page);
    }
    page_close(page);
}
