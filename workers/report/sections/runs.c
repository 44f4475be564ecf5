/* How far the runs have got and how they differ: in warnings, and at the end in full. */
#include <string.h>

#include "workers/report/results/setups.h"
#include "workers/report/sections/sections.h"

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
