/* groundwork tally: scores the ratings that came back from a blinded study. */
#include <math.h>
#include <stdio.h>

#include "cli/command.h"
#include "workers/explain/study/kit.h"
#include "workers/explain/study/tally.h"

static gboolean as_csv;

static const GOptionEntry options[] = {
    {"csv", 0, 0, G_OPTION_ARG_NONE, &as_csv, "Print CSV", NULL},
    {0},
};

static void print_csv(const char *name, const struct method_tally *tally)
{
    printf("%s,%d,%d,%d", name, tally->raters, tally->ratings, tally->unrated);
    const double figures[] = {tally->mean, tally->rater_error, tally->item_error};
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
        printf(isnan(figures[i]) ? "," : ",%.4f", figures[i]);
    putchar('\n');
}

static void print_line(const char *name, const struct method_tally *tally)
{
    printf("%-12s %7d %8d %8d", name, tally->raters, tally->ratings, tally->unrated);
    printf(isnan(tally->mean) ? "      -" : " %6.2f", tally->mean);
    printf(isnan(tally->rater_error) ? "           -" : "      ± %.2f", tally->rater_error);
    printf(isnan(tally->item_error) ? "          -\n" : "     ± %.2f\n", tally->item_error);
}

static bool run(char **operands, GError **error)
{
    bool is_folder = g_file_test(operands[0], G_FILE_TEST_IS_DIR);
    g_autofree char *key = g_build_filename(operands[0], is_folder ? STUDY_KEY : NULL, NULL);
    struct study_tally tally;
    if (!study_tally_read(key, operands + 1, &tally, error))
        return false;
    puts(as_csv ? "method,raters,ratings,unrated,mean,error_by_raters,error_by_items"
                : "method        raters  ratings  unrated   mean   by raters   by items");
    for (int method = 0; method < CHAIN_METHODS; method++)
        if (tally.methods[method].ratings + tally.methods[method].unrated > 0)
            (as_csv ? print_csv : print_line)(chain_method_names[method], &tally.methods[method]);
    if (tally.returned < tally.pages)
        fprintf(stderr, "Only %d of the %d pages have ratings\n", tally.returned, tally.pages);
    return true;
}

const struct command command_tally = {
    .name = "tally",
    .operands = "STUDY RATINGS...",
    .summary = "Score a study's ratings: each method's mean and standard error",
    .examples = "  groundwork tally study ratings-*.csv\n"
                "  groundwork tally study returned/*.csv --csv >scores.csv\n",
    .min_operands = 2,
    .max_operands = G_MAXINT,
    .options = options,
    .run = run,
};
