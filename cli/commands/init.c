/* groundwork init: starts a job file from a data set, and checks that it would run. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/campaign.h"
#include "cli/command.h"
#include "cli/init/proposal.h"
#include "cli/init/starter.h"
#include "proto/tree.h"

/* The name of a data set's description, which a job must not be taken for. */
#define DESCRIPTION_FILE "groundwork.yaml"

static char *out, *target;

static const GOptionEntry options[] = {
    {"target", 0, 0, G_OPTION_ARG_STRING, &target,
     "The column to explain by the others, which is then hidden from them", "CONCEPT"},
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

static struct study *open_study(const char *data, int folds, GError **error)
{
    g_autoptr(json_t) settings =
        json_pack("{so so si si}", "data", tree_string(data), "target",
                  tree_string(target ? target : "auto"), "negatives", 0, "folds", folds);
    return study_open(settings, error);
}

/* Where the usual folds leave one of them too few examples, fewer and larger ones may do. */
static char *compose(const char *data, const char *written_as, GError **error)
{
    g_autoptr(Dataset) dataset = dataset_open(data, error);
    g_autoptr(Study) study = dataset ? open_study(data, 0, error) : NULL;
    if (!study)
        return NULL;
    for (const char *const *note = dataset_notes(dataset); *note; note++)
        fprintf(stderr, "Note: %s\n", *note);
    for (;;) {
        int folds = study_folds(study);
        g_autoptr(json_t) rules =
            proposal_rules(study, dataset_truth(dataset), folds > 2 ? NULL : error);
        if (rules || folds <= 2)
            return rules ? starter_text(&(struct starter){study, written_as, rules}) : NULL;
        study_destroy(study);
        if (!(study = open_study(data, folds - 1, error)))
            return NULL;
    }
}

static bool would_run(const char *text, const char *folder, GError **error)
{
    struct job *job =
        job_parse(text, strlen(text), "the new job", folder, NULL, &campaign_vocabulary, error);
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
    bool plain = g_regex_match_simple("^[\\w./][\\w./-]*\\z", out, G_REGEX_RAW, 0);
    g_autofree char *word = plain ? g_strdup(out) : g_shell_quote(out);
    printf("Wrote %s. Read it, and then:\n  groundwork plan %s\n  groundwork run %s\n", out, word,
           word);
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
