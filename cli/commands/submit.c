/* groundwork submit: checks a job, writes its batch script and hands that to Slurm. */
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/tree.h"
#include "cli/command.h"
#include "cli/runs/campaign.h"
#include "cli/tuning/vlm.h"
#include "coordinator/batch_script.h"
#include "coordinator/folder.h"
#include "proto/contact.h"

static char *folder, *cache, **overrides, **modules, **directives;
static char *partition, *account, *time_limit, *nodes, *cores, *gpus, *memory, *array, *address;
static gboolean dry_run;

/* An option of type STRING replaces the key of that name in the job's `slurm:` section. */
static const GOptionEntry options[] = {
    {"out", 0, 0, G_OPTION_ARG_FILENAME, &folder, "The run folder (default runs/JOB)", "DIR"},
    {"set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &overrides, "Override a key of the job",
     "KEY=VALUE"},
    {"cache", 0, 0, G_OPTION_ARG_FILENAME, &cache, "Share models and facts with other runs", "DIR"},
    {"partition", 0, 0, G_OPTION_ARG_STRING, &partition, "The partition", "NAME"},
    {"account", 0, 0, G_OPTION_ARG_STRING, &account, "The account to charge", "NAME"},
    {"time", 0, 0, G_OPTION_ARG_STRING, &time_limit,
     "The time limit, before which the job checkpoints and requeues itself", "HH:MM:SS"},
    {"nodes", 0, 0, G_OPTION_ARG_STRING, &nodes, "How many nodes (default 1)", "N"},
    {"cores", 0, 0, G_OPTION_ARG_STRING, &cores,
     "Cores on each node (default whole nodes, or 4 in an array)", "N"},
    {"gpus", 0, 0, G_OPTION_ARG_STRING, &gpus, "GPUs on each node", "[TYPE:]N"},
    {"memory", 0, 0, G_OPTION_ARG_STRING, &memory, "Memory on each node, such as 64G", "SIZE"},
    {"array", 0, 0, G_OPTION_ARG_STRING, &array,
     "Submit N small jobs, which join the run as each starts", "N"},
    {"listen", 0, 0, G_OPTION_ARG_STRING, &address, "The address or interface for workers",
     "ADDRESS"},
    {"module", 0, 0, G_OPTION_ARG_STRING_ARRAY, &modules, "Also load this module", "NAME"},
    {"directive", 0, 0, G_OPTION_ARG_STRING_ARRAY, &directives, "Also give sbatch this option",
     "--NAME=VALUE"},
    {"dry-run", 0, 0, G_OPTION_ARG_NONE, &dry_run, "Print the script and do nothing else", NULL},
    {0},
};

static void extend(json_t *settings, const char *key, char *const *texts)
{
    json_t *list = json_array();
    json_array_extend(list, json_object_get(settings, key));
    for (; texts && *texts; texts++)
        json_array_append_new(list, tree_string(*texts));
    json_object_set_new(settings, key, list);
}

/* Without a job, these are the settings for tuning. */
static json_t *gather_settings(const struct job *job)
{
    json_t *settings = job ? job_fixed(job, "slurm")
                           : json_pack("{ss ss ss}", "gpus", "1", "cores", "8", "memory", "48G");
    for (const GOptionEntry *option = options; option->long_name; option++)
        if (option->arg == G_OPTION_ARG_STRING && *(char **)option->arg_data)
            json_object_set_new(settings, option->long_name,
                                tree_string(*(char **)option->arg_data));
    extend(settings, "modules", modules);
    extend(settings, "directives", directives);
    return settings;
}

/* The scale keeps its name, so that run.json records it and `--set scale=` still finds it. */
static json_t *freeze(const struct job *job)
{
    json_t *tree = job_resolved(job);
    json_object_update_new(tree,
                           json_pack("{ss s{s{}}}", "scale", job->scale, "scales", job->scale));
    return tree;
}

static char *write_script(const struct job *job, GError **error)
{
    g_autoptr(json_t) settings = gather_settings(job);
    struct slurm_request request;
    const json_t *culprit;
    if (!slurm_request_load(settings, &request, &culprit, error)) {
        if (job)
            places_blame(job->places, culprit, error);
        return NULL;
    }
    g_autoptr(json_t) frozen = job ? freeze(job) : NULL;
    g_autofree char *program = file_beside_program("groundwork"), *here = g_get_current_dir();
    g_autofree char *out = g_canonicalize_filename(folder, NULL);
    g_autofree char *store = cache ? g_canonicalize_filename(cache, NULL) : NULL;
    return batch_script_write(
        &(struct batch_script){&request, frozen, program, here, out, store, overrides}, error);
}

static bool hand_over(const char *script, GError **error)
{
    if (dry_run) {
        fputs(script, stdout);
        return true;
    }
    g_autofree char *sbatch = g_find_program_in_path("sbatch");
    if (!sbatch)
        return error_input(error, "there is no sbatch on this host; 'groundwork run' works without "
                                  "Slurm, and --dry-run prints the script");
    if (folder_is_live(folder))
        return error_input(error,
                           "%s: another coordinator is running in this folder; add to it with "
                           "'groundwork worker --join'",
                           folder);
    g_autofree char *out = g_canonicalize_filename(folder, NULL);
    g_autofree char *path = g_build_filename(out, BATCH_SCRIPT_FOLDER, "job.sbatch", NULL);
    if (!file_write_text(path, script, error))
        return false;
    contact_remove(folder); /* workers must not take an earlier run's end for this one's */
    int status;
    if (!g_spawn_sync(NULL, (char *[]){sbatch, path, NULL}, NULL, G_SPAWN_DEFAULT, NULL, NULL, NULL,
                      NULL, &status, error))
        return false;
    if (status != 0)
        return error_failed(error, "sbatch did not accept %s", path);
    return true;
}

static bool submit_tuning(char *tuning, GError **error)
{
    if (folder || cache || overrides || array || nodes || address)
        return error_input(error,
                           "%s is tuned on one node, in its own folder: --out, --set, --cache, "
                           "--array, --nodes and --listen do not apply",
                           tuning);
    folder = tuning;
    g_autofree char *script =
        vlm_check_tuning_folder(folder, error) ? write_script(NULL, error) : NULL;
    return script && hand_over(script, error);
}

static bool run(char **operands, GError **error)
{
    if (vlm_is_tuning_folder(operands[0]))
        return submit_tuning(operands[0], error);
    if (!folder)
        folder = campaign_default_folder(operands[0]);
    if (!folder_check_usable(folder, error) || (cache && !folder_check_name(cache, error)))
        return false;
    g_autoptr(Campaign) campaign = campaign_load(operands[0], overrides, false, error);
    g_autofree char *script = campaign ? write_script(campaign->job, error) : NULL;
    if (!script || !hand_over(script, error))
        return false;
    if (!dry_run)
        fprintf(stderr, "Once it has started, 'groundwork status %s' shows its progress\n", folder);
    return true;
}

const struct command command_submit = {
    .name = "submit",
    .operands = "JOB",
    .summary = "Submit a job or a tuning folder to Slurm, to requeue itself until finished",
    .examples = "  groundwork submit table1 --set scale=paper --nodes 4 --time 12:00:00\n"
                "  groundwork submit my.yaml --array 20 --cores 8 --time 1:00:00\n"
                "  groundwork submit my.yaml --gpus 4 --directive=--qos=long --dry-run\n"
                "  groundwork submit tuning --time 8:00:00\n",
    .min_operands = 1,
    .max_operands = 1,
    .options = options,
    .run = run,
};
