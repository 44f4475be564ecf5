/* groundwork init: starts a job file from a data set, and checks that it would run. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/tree.h"
#include "cli/command.h"
#include "cli/init/proposal.h"
#include "cli/init/starter.h"
#include "cli/runs/campaign.h"
#include "logic/text.h"
#include "workers/data/recast.h"
#include "workers/perception/recipe.h"

/* The name of a data set's description, which a job must not be taken for. */
#define DESCRIPTION_FILE "groundwork.yaml"

static char *out, *target, *architecture;

static const GOptionEntry options[] = {
    {"target", 0, 0, G_OPTION_ARG_STRING, &target,
     "The column to explain by the others, which is then hidden from them", "CONCEPT"},
    {"model", 0, 0, G_OPTION_ARG_STRING, &architecture,
     "The architecture (default: slotvae if objects are annotated, else dinov2_centre)", "NAME"},
    {"out", 0, 0, G_OPTION_ARG_FILENAME, &out,
     "The job file, which must be new (default: DATA's name with .yaml); - prints it", "FILE"},
    {0},
};

static char *default_name(const char *data)
{
    g_autofree char *folder = campaign_default_folder(data), *stem = g_path_get_basename(folder);
    g_autofree char *name = g_strconcat(stem, ".yaml", NULL), *own = g_path_get_basename(data);
    return g_str_equal(name, DESCRIPTION_FILE) || g_str_equal(name, own) ? g_strdup("job.yaml")
                                                                         : g_steal_pointer(&name);
}

/* Relative if the data lies below the job file's folder, so that the two can move together. */
static char *path_from(const char *folder, const char *data)
{
    size_t length = strlen(folder);
    bool below = g_str_has_prefix(data, folder) && (!data[length] || data[length] == '/');
    return below ? g_strconcat(".", data + length, NULL) : g_strdup(data);
}

static struct study *open_study(const char *data, bool overlap, GError **error)
{
    g_autoptr(json_t) settings =
        json_pack("{so so si sb}", "data", tree_string(data), "target",
                  tree_string(target ? target : "auto"), "negatives", 0, "overlap", overlap);
    return study_open(settings, error);
}

/* Data so small that it is cross-validated has no labels to spare for one role alone. */
static struct study *choose_study(const char *data, GError **error)
{
    g_autoptr(Study) study = open_study(data, false, error);
    return study && study_folds(study) > 1 && study_has_images(study)
               ? open_study(data, true, error)
               : g_steal_pointer(&study);
}

/* A few labels teach concepts of the whole image only to a network that has seen many images. */
static bool choose_model(struct starter *starter, GError **error)
{
    bool objects = recast_has_objects(study_schema(starter->study));
    starter->architecture = architecture ? architecture : objects ? "slotvae" : "dinov2_centre";
    g_autoptr(json_t) settings =
        json_pack("{so}", "architecture", tree_string(starter->architecture));
    struct recipe recipe;
    if (!recipe_load(settings, &recipe, error))
        return false;
    starter->pretrained = *recipe.backbone;
    if (starter->pretrained && study_has_images(starter->study))
        fprintf(stderr,
                "Note: the job uses the pretrained network %s, which its first run downloads from "
                "Hugging Face. "
                "'--model slotvae' needs no download.\n",
                recipe.backbone);
    return true;
}

static char *compose(const char *data, const char *written_as, GError **error)
{
    g_autoptr(Dataset) dataset = dataset_open(data, error);
    g_autoptr(Study) study = dataset ? choose_study(data, error) : NULL;
    if (!study)
        return NULL;
    for (const char *const *note = dataset_notes(dataset); *note; note++)
        fprintf(stderr, "Note: %s\n", *note);
    g_autoptr(json_t) rules = proposal_rules(study, dataset_truth(dataset), error);
    struct starter starter = {study, written_as, .rules = rules};
    if (!rules || !choose_model(&starter, error))
        return NULL;
    starter.true_facts = proposal_has_true_facts(study, rules);
    return starter_text(&starter);
}

/* Checked with a model that has no backbone, since planning would download that. */
static bool would_run(const char *text, const char *folder, GError **error)
{
    char *overrides[] = {(char[]){"model.architecture=slotvae"}, NULL};
    struct job *job = job_parse(text, strlen(text), "the new job", folder, overrides,
                                &campaign_vocabulary, error);
    g_autoptr(Campaign) campaign = job ? campaign_plan(job, false, error) : NULL;
    return campaign != NULL;
}

static bool refuse_existing(GError **error)
{
    return error_input(error, "%s exists and is left alone; name another file with --out", out);
}

static bool write_new(const char *text, GError **error)
{
    FILE *file = fopen(out, "wx");
    if (!file)
        return errno == EEXIST ? refuse_existing(error) : error_errno(error, ERROR_INPUT, out);
    bool written = fputs(text, file) >= 0;
    if (fclose(file) == 0 && written)
        return true;
    error_errno(error, ERROR_FAILED, out);
    unlink(out);
    return false;
}

static void print_next_steps(void)
{
    g_autofree char *word = text_shell_word(out);
    printf("Wrote %s. Read it, and then:\n  groundwork run %s\n", out, word);
}

static bool run(char **operands, GError **error)
{
    g_autofree char *data = g_canonicalize_filename(operands[0], NULL);
    if (access(data, R_OK) != 0)
        return error_errno(error, ERROR_INPUT, operands[0]);
    if (!out)
        out = default_name(data);
    bool prints = g_str_equal(out, "-");
    if (!prints && g_file_test(out, G_FILE_TEST_EXISTS))
        return refuse_existing(error);
    g_autofree char *path = g_canonicalize_filename(out, NULL);
    if (g_str_has_suffix(path, "/" DESCRIPTION_FILE))
        return error_input(error, "%s: that name is for a data set's description", out);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *written_as = prints ? g_strdup(data) : path_from(folder, data);
    g_autofree char *text = compose(data, written_as, error);
    if (!text || !would_run(text, folder, error) || (!prints && !write_new(text, error)))
        return false;
    if (prints)
        fputs(text, stdout);
    else
        print_next_steps();
    return true;
}

const struct command command_init = {
    .name = "init",
    .operands = "DATA",
    .summary = "Start a commented job file that runs on your data",
    .examples = "  groundwork init clinic --target referred\n"
                "  groundwork init /archive/scenes/train.json --out scenes.yaml\n",
    .min_operands = 1,
    .max_operands = 1,
    .options = options,
    .run = run,
};
