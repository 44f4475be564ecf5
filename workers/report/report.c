#include "workers/report/report.h"

#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "workers/report/sections/sections.h"

enum { KILOBYTES = 1000 };

/* The allowances, with the page's own for downloads, come to less than 9 MB. */
static const struct {
    const char *title, *introduction;
    size_t allowance;
    void (*write)(struct page *page, const struct material *material);
} sections[] = {
    {"Answers", "", 400 * KILOBYTES, section_answers},
    {"Reasoning", "How well each reasoner learned each rule, on held-out images.", 2600 * KILOBYTES,
     section_reasoning},
    {"Perception", "How well the models read concepts from held-out images.", 800 * KILOBYTES,
     section_perception},
    {"Transfer", "How well the models fare on a second data set.", 300 * KILOBYTES,
     section_transfer},
    {"Rules", "What the reasoners learned, the commonest first.", 900 * KILOBYTES, section_rules},
    {"Explanations", "Chains of concepts behind each diagnosis, and what correcting them gains.",
     500 * KILOBYTES, section_explanations},
    {"Gallery",
     "Held-out images, the worst failures first. A wrong value is struck out, "
     "and the true one follows.",
     1000 * KILOBYTES, section_gallery},
    {"Errors",
     "Which values are taken for which, and whether a probability can be trusted. Counts are "
     "added over seeds.",
     400 * KILOBYTES, section_errors},
    {"Latents",
     "UMAP of each concept's latent on held-out images, coloured by the true value. Distances "
     "between clusters mean little.",
     450 * KILOBYTES, section_latents},
    {"Training", "Each part of the loss, as the mean and spread over seeds.", 400 * KILOBYTES,
     section_training},
    {"Runs", "Where these results come from.", 600 * KILOBYTES, section_runs},
};

bool report_may_replace(const char *path)
{
    char start[sizeof PAGE_SIGNATURE] = "";
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
    if (!file)
        return !g_file_test(path, G_FILE_TEST_EXISTS);
    size_t size = fread(start, 1, sizeof start - 1, file);
    fclose(file);
    return size == 0 || strcmp(start, PAGE_SIGNATURE) == 0;
}

static GString *compose(const struct material *material, struct export *export)
{
    struct page *page = page_create(export);
    g_autofree char *title = section_head(page, material);
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        page_section(page, sections[i].title, sections[i].introduction, sections[i].allowance);
        sections[i].write(page, material);
    }
    if (page_exports(page))
        section_overview(page, material);
    return page_finish(page, title);
}

bool report_write(const struct report_request *request, struct report_counts *counts,
                  GError **error)
{
    struct merged *merged = merged_create(request->runs, error);
    if (!merged)
        return false;
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct export export = {request->export_folder, request->png, .names = names};
    struct material material = {request->runs, merged, request->target, !request->without_images};
    g_autoptr(GString) html = compose(&material, &export);
    merged_destroy(merged);
    if (counts)
        *counts = (struct report_counts){export.tables, export.figures};
    g_autoptr(GError) unsaved = export.error;
    g_autoptr(GError) unprinted = export.unprinted;
    if (!file_write(request->path, html->str, html->len, error))
        return false;
    if (unsaved)
        g_propagate_error(error, g_steal_pointer(&unsaved));
    else if (unprinted)
        g_propagate_prefixed_error(error, g_steal_pointer(&unprinted),
                                   "all but the PDF and PNG files were written: ");
    return !export.error && !export.unprinted;
}
