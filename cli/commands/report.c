/* groundwork report: one page about any number of runs, and their tables and figures as files. */
#include <stdio.h>

#include "cli/command.h"
#include "cli/options.h"
#include "cli/runs/reporting.h"

static char *out, *export_folder, *target_text;
static gboolean png, without_images;

static const GOptionEntry options[] = {
    {"out", 0, 0, G_OPTION_ARG_FILENAME, &out,
     "The page, or a folder for it (default DIR/report.html, or ./report.html for several)",
     "PATH"},
    {"export", 0, 0, G_OPTION_ARG_FILENAME, &export_folder,
     "Also write each table as CSV, Markdown and LaTeX, and each figure as SVG and PDF", "DIR"},
    {"png", 0, 0, G_OPTION_ARG_NONE, &png, "Export each figure as PNG too", NULL},
    {"no-images", 0, 0, G_OPTION_ARG_NONE, &without_images,
     "Leave out the gallery, which holds copies of some of your images", NULL},
    {"f1", 0, 0, G_OPTION_ARG_STRING, &target_text,
     "The score for which the page says how few labels reach it (default 0.9)", "SCORE"},
    {0},
};

static char *page_path(char **folders)
{
    if (!out)
        return g_build_filename(folders[1] ? "." : folders[0], REPORT_FILE, NULL);
    bool names_page = g_regex_match_simple("\\.html?$", out, G_REGEX_CASELESS | G_REGEX_RAW, 0);
    return names_page ? g_strdup(out) : g_build_filename(out, REPORT_FILE, NULL);
}

static bool run(char **operands, GError **error)
{
    g_autofree char *path = page_path(operands);
    struct report_request request = {.path = path,
                                     .export_folder = export_folder,
                                     .png = png,
                                     .without_images = without_images,
                                     .target = REPORT_USUAL_TARGET};
    struct report_counts counts;
    if (png && !export_folder)
        return error_input(error, "--png needs --export DIR");
    if (export_folder && !*export_folder)
        return error_input(error, "--export needs a folder");
    if (!option_real("f1", target_text, 0, 1, &request.target, error) ||
        !reporting_write(operands, request, &counts, error))
        return false;
    printf("Report: %s\n", path);
    if (export_folder)
        printf("Exported %d tables and %d figures to %s\n", counts.tables, counts.figures,
               export_folder);
    return true;
}

const struct command command_report = {
    .name = "report",
    .operands = "DIR...",
    .summary = "Make one page from runs or explanations, and export its tables and figures",
    .examples = "  groundwork report runs/quickstart\n"
                "  groundwork report runs/table3 --export paper/results\n"
                "  groundwork report runs/short runs/long --out compare.html --f1 0.95\n",
    .min_operands = 1,
    .max_operands = G_MAXINT,
    .options = options,
    .run = run,
};
