/* groundwork study: makes the pages and the key of a blinded study of rationales. */
#include <stdio.h>

#include "cli/command.h"
#include "cli/options.h"
#include "workers/explain/study/kit.h"

enum { MAX_RATERS = 200, MAX_CASES = 250 };

static char *folder, *raters_text, *cases_text, *seed_text, *class_name;

static const GOptionEntry options[] = {
    {"out", 0, 0, G_OPTION_ARG_FILENAME, &folder, "The folder for the pages and the key", "DIR"},
    {"raters", 0, 0, G_OPTION_ARG_STRING, &raters_text, "How many pages to make (default 3)", "N"},
    {"cases", 0, 0, G_OPTION_ARG_STRING, &cases_text,
     "Cases for each rater, each told by every method (default 8)", "N"},
    {"class", 0, 0, G_OPTION_ARG_STRING, &class_name,
     "The class that E stands for (default the positive one)", "NAME"},
    {"seed", 0, 0, G_OPTION_ARG_STRING, &seed_text,
     "The seed (default a fresh one, which the key records)", "S"},
    {0},
};

static int choose_target(const struct lexicon *lexicon, GError **error)
{
    int target = class_name                  ? lexicon_find_class(lexicon, class_name)
                 : lexicon->positive >= 0    ? lexicon->positive
                 : lexicon->class_count == 2 ? 1
                                             : -1;
    if (target < 0 && class_name)
        error_unknown(error, "class", class_name, (const char *const *)lexicon->classes);
    else if (target < 0)
        error_input(error,
                    "the scale from A to E sets one class against the rest; name it, as in "
                    "--class '%s'",
                    lexicon->classes[0]);
    return target;
}

static bool run(char **operands, GError **error)
{
    /* With a fixed seed, whoever had seen one key would know the order of methods in all. */
    guint64 raters = 3, cases = 8, seed = g_random_int();
    if (!folder)
        return error_input(error, "name a folder for the study with --out");
    if (!option_whole("raters", raters_text, 1, MAX_RATERS, &raters, error) ||
        !option_whole("cases", cases_text, 2, MAX_CASES, &cases, error) ||
        !option_whole("seed", seed_text, 0, G_MAXUINT32, &seed, error))
        return false;
    g_autoptr(Casebook) casebook = casebook_read(operands[0], error);
    if (!casebook)
        return false;
    struct study_design design = {choose_target(casebook->cases->lexicon, error), (int)raters,
                                  (int)cases, seed};
    if (design.target < 0 || !study_kit_write(&design, casebook, folder, error))
        return false;
    fprintf(stderr,
            "Give each rater one page from %s/" STUDY_PAGES ", and keep %s/" STUDY_KEY
            " to yourself.\nThen: groundwork tally %s ratings-*.csv\n",
            folder, folder, folder);
    return true;
}

const struct command command_study = {
    .name = "study",
    .operands = "EXPLANATION",
    .summary = "Make offline pages on which experts rate anonymous rationales",
    .examples = "  groundwork study runs/derm7pt --out study\n"
                "  groundwork study runs/lesions --out study --raters 5 --class melanoma\n",
    .min_operands = 1,
    .max_operands = 1,
    .options = options,
    .run = run,
};
