/* groundwork export: writes an explanation's training chains as a tuning folder. */
#include <stdio.h>

#include "cli/command.h"
#include "cli/options.h"
#include "cli/tuning/vlm.h"
#include "workers/explain/vlm/export.h"
#include "workers/explain/vlm/prompt.h"

static char *folder, *method_name, *model, *pixels_text, **pairs;

static const GOptionEntry options[] = {
    {"out", 0, 0, G_OPTION_ARG_FILENAME, &folder, "The tuning folder to make", "DIR"},
    {"method", 0, 0, G_OPTION_ARG_STRING, &method_name,
     "Whose chains: nerd (the default), wise, all_concepts or nerd_rd", "NAME"},
    {"model", 0, 0, G_OPTION_ARG_STRING, &model,
     "The model to tune, by name or folder (default " EXPORT_MODEL ")", "MODEL"},
    {"pixels", 0, 0, G_OPTION_ARG_STRING, &pixels_text, VLM_PIXELS_HELP, "N"},
    {"set", 0, 0, G_OPTION_ARG_STRING_ARRAY, &pairs,
     "Set one of LLaMA-Factory's keys, or with null remove it", "KEY=VALUE"},
    {0},
};

static bool run(char **operands, GError **error)
{
    if (!folder)
        return error_input(error, "name the tuning folder with --out");
    int method = CHAIN_NERD;
    guint64 pixels = PROMPT_PIXELS;
    if (!option_choice("method", method_name, chain_method_names, &method, error) ||
        !option_whole("pixels", pixels_text, PROMPT_MIN_PIXELS, PROMPT_MAX_PIXELS, &pixels, error))
        return false;
    g_autoptr(json_t) overrides = vlm_fields(pairs, error);
    struct export_request request = {operands[0], folder,   method, model ? model : EXPORT_MODEL,
                                     (int)pixels, overrides};
    size_t count;
    if (!overrides || !export_write(&request, &count, error))
        return false;
    fprintf(stderr,
            "Exported %zu training cases. Tune here with `groundwork tune %s`, or on a cluster "
            "with `groundwork submit %s`\n",
            count, folder, folder);
    return true;
}

const struct command command_export = {
    .name = "export",
    .operands = "EXPLANATION",
    .summary = "Export training chains and a LoRA configuration for LLaMA-Factory",
    .examples = "  groundwork export runs/derm7pt --out tuning\n"
                "  groundwork export runs/derm7pt --out wise --method wise --set lora_rank=16\n",
    .min_operands = 1,
    .max_operands = 1,
    .options = options,
    .run = run,
};
