/* The learned rules: in English and in Prolog, with trees and nets drawn. */
#include "workers/report/draw/diagram.h"
#include "workers/report/draw/style.h"
#include "workers/report/sections/sections.h"
#include "workers/report/sections/tables.h"
#include "workers/report/sections/theories.h"

enum { MOST_THEORIES = 6, MOST_PROLOG_CHARACTERS = 6000, MOST_ENGLISH_CHARACTERS = 600 };

static void write_diagram(struct page *page, const struct record *record, const char *dot)
{
    g_autofree char *title =
        g_strdup_printf("%s for %s", g_str_has_prefix(dot, "digraph tree") ? "Tree" : "Bayes net",
                        record_text(record, COLUMN_RULE));
    g_autofree char *subtitle = record_describe(record, ~(COLUMN(RULE) | COLUMN(REASONER)));
    g_autofree char *name = g_strdup_printf("%s: %s", title, subtitle);
    g_autoptr(Drawing) figure = style_figure(DRAWING_COLUMN, title, subtitle);
    if (diagram_draw(dot, figure))
        page_figure(page, name, g_steal_pointer(&figure), NULL);
    else
        page_printf(page, "<p class=notice>It is too large to draw here. The run's rules folder "
                          "has it for Graphviz.</p>");
}

/* Each line is an element, so that one that wraps can be indented. */
static void write_program(struct page *page, const char *program)
{
    g_auto(GStrv) lines = g_strsplit(program, "\n", 0);
    page_printf(page, "<pre tabindex=0>");
    for (char **line = lines; *line; line++)
        page_printf(page, **line == '%' ? "<span class=comment>%s\n</span>" : "<span>%s\n</span>",
                    *line);
    page_printf(page, "</pre>");
}

/* Its last instance is shown, which is from the most labels. */
static void write_theory(struct page *page, const GPtrArray *theory, guint attempts, bool open)
{
    g_autoptr(GPtrArray) levels = records_split(theory, COLUMN(SUPERVISION));
    g_autoptr(GString) where = g_string_new(NULL);
    for (guint i = 0; i < levels->len; i++)
        g_string_append_printf(where, "%s%s", i ? ", " : "",
                               record_text(records_first(levels->pdata[i]), COLUMN_SUPERVISION));
    const struct record *shown = records_first(levels->pdata[levels->len - 1]);
    g_autoptr(json_t) result = outcome_result(shown->outcome);
    const json_t *texts = json_object_get(result, "texts");
    g_autofree char *whole = theory_text(theory);
    g_autofree char *english = theory_abridge(whole, MOST_ENGLISH_CHARACTERS);
    g_autofree char *prolog = theory_abridge(tree_text(texts, "pl"), MOST_PROLOG_CHARACTERS);
    page_printf(page, "<details%s><summary>%s<small>%u of %u times (%s)</small></summary>",
                open ? " open" : "", english, theory->len, attempts, where->str);
    if (*tree_text(texts, "dot"))
        write_diagram(page, shown, tree_text(texts, "dot"));
    if (*prolog)
        write_program(page, g_strchomp(prolog));
    page_printf(page, "</details>");
}

static void write_reasoner(struct page *page, const GPtrArray *records)
{
    g_autoptr(GPtrArray) theories = theories_gather(records);
    if (theories->len == 0)
        return;
    page_open(page, "card", NULL);
    page_printf(page, "<h3>%s</h3>", record_text(records_first(records), COLUMN_REASONER));
    int missing = estimate_of(records, "f1", NULL).missing;
    if (missing > 0)
        page_printf(page, "<p class=notice>%d of %u results are missing.</p>", missing,
                    records->len);
    write_theory(page, theories->pdata[0], records->len, true);
    if (theories->len > 1) {
        page_printf(page, "<details class=others><summary>%u other rule%s</summary>",
                    theories->len - 1, theories->len > 2 ? "s" : "");
        for (guint i = 1; i < MIN(theories->len, MOST_THEORIES); i++)
            write_theory(page, theories->pdata[i], records->len, false);
        if (theories->len > MOST_THEORIES)
            page_printf(page, "<p class=target>The %u rarest are in the run's rules.csv.</p>",
                        theories->len - MOST_THEORIES);
        page_printf(page, "</details>");
    }
    page_close(page);
}

static void write_rule(struct page *page, const GPtrArray *records, uint64_t labels)
{
    const struct record *first = records_first(records);
    const char *text = tree_text(json_object_get(first->outcome->run->job, "rules"),
                                 record_text(first, COLUMN_RULE));
    g_autofree char *label = record_describe(first, labels);
    g_autoptr(GPtrArray) reasoners = records_split(records, COLUMN(REASONER));
    page_open(page, "tab", label);
    if (*text)
        page_printf(page, "<p class=target>The images were labelled by <code>%s</code></p>", text);
    page_open(page, "grid theories", NULL);
    for (guint i = 0; i < reasoners->len; i++)
        write_reasoner(page, reasoners->pdata[i]);
    page_close(page);
    page_close(page);
}

static struct sheet *tabulate(const GPtrArray *records)
{
    uint64_t labels;
    struct sheet *sheet = tables_start(
        "Learned rules", "The commonest rule of each setting, and how many seeds learned it.",
        records, COLUMNS_OF_SETTING, &labels);
    g_autoptr(GPtrArray) rows = records_split(records, COLUMNS_OF_SETTING);
    sheet->prose = true;
    sheet_add_heading(sheet, "seeds");
    sheet_add_heading(sheet, "learned");
    for (guint r = 0; r < rows->len; r++) {
        const GPtrArray *seeds = rows->pdata[r];
        g_autoptr(GPtrArray) theories = theories_gather(seeds);
        const GPtrArray *commonest = theories->len > 0 ? theories->pdata[0] : NULL;
        struct estimate score = estimate_of(seeds, "f1", NULL);
        g_autofree char *whole =
            commonest ? theory_text(commonest) : g_strdup(score.failed ? "failed" : "missing");
        g_autofree char *text = theory_abridge(whole, MOST_ENGLISH_CHARACTERS);
        sheet_add_labels(sheet, records_first(seeds), labels);
        sheet_add(sheet,
                  (struct entry){
                      sheet_format(sheet, "%u of %u", commonest ? commonest->len : 0, seeds->len),
                      score.missing ? sheet_format(sheet, "%d missing", score.missing) : NULL,
                      .tone = score.missing ? TONE_WARNING : TONE_FAINT});
        sheet_add(sheet, (struct entry){text, .tone = commonest ? TONE_PLAIN : TONE_WARNING});
    }
    return sheet;
}

void section_rules(struct page *page, const struct material *material)
{
    const uint64_t of_a_rule = COLUMN(DATASET) | COLUMN(RULE) | COLUMN(RUN);
    g_autoptr(GPtrArray) records = merged_records(material->merged, "reason");
    g_autoptr(GPtrArray) rules = records_split(records, of_a_rule);
    uint64_t labels = COLUMN(RULE) | (records_varying(records) & of_a_rule);
    page_open(page, "tabs", NULL);
    for (guint i = 0; i < rules->len; i++)
        if (page_wants(page))
            write_rule(page, rules->pdata[i], labels);
    if (records->len > 0 && page_wants(page)) {
        page_open(page, "tab", "All, as a table");
        page_sheet(page, tabulate(records));
        page_close(page);
    }
    page_close(page);
}
