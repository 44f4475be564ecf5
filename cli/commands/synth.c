/* groundwork synth: writes a data set of rendered images. */
#include <stdio.h>
#include <string.h>

#include "base/cores.h"
#include "cli/command.h"
#include "cli/options.h"
#include "workers/data/synth.h"

static char *count_text, *val_text, *seed_text, *folder;

static const GOptionEntry options[] = {
    {"count", 0, 0, G_OPTION_ARG_STRING, &count_text, "Training images (default 1000)", "N"},
    {"val", 0, 0, G_OPTION_ARG_STRING, &val_text, "Validation images (default 0)", "N"},
    {"seed", 0, 0, G_OPTION_ARG_STRING, &seed_text, "Chooses the scenes (default 0)", "S"},
    {"out", 0, 0, G_OPTION_ARG_FILENAME, &folder, "A new or empty folder", "DIR"},
    {0},
};

static bool run(char **operands, GError **error)
{
    if (strcmp(operands[0], "clevr") != 0)
        return error_unknown(error, "kind of scene", operands[0], (const char *[]){"clevr", NULL});
    if (!folder)
        return error_input(error, "say where the data set goes with --out DIR");
    guint64 count = 1000, val = 0, seed = 0;
    if (!option_whole("count", count_text, 1, DATASET_MAX_IMAGES, &count, error) ||
        !option_whole("val", val_text, 0, DATASET_MAX_IMAGES - count, &val, error) ||
        !option_whole("seed", seed_text, 0, G_MAXUINT64, &seed, error))
        return false;
    struct synth_request request = {folder, {count, val}, seed, cores_available()};
    if (!synth_write(&request, error))
        return false;
    printf("%s: %" G_GUINT64_FORMAT " images with their scenes\n", folder, count + val);
    return true;
}

const struct command command_synth = {
    .name = "synth",
    .operands = "clevr --out DIR",
    .summary = "Render CLEVR look-alikes with exact annotations, in the official layout",
    .examples = "  groundwork synth clevr --count 7000 --seed 1 --out shapes\n",
    .min_operands = 1,
    .max_operands = 1,
    .options = options,
    .run = run,
};
