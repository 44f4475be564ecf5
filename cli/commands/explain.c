/* groundwork explain: learns rules, and explains each case by a short chain of concepts. */
#include <stdio.h>

#include "base/cores.h"
#include "base/tree.h"
#include "cli/command.h"
#include "cli/options.h"
#include "workers/explain/consult.h"
#include "workers/explain/experiment.h"

static struct {
    char *out, *using, *target, *concepts, *model, *vision;
    char *seed, *data_seed, *device, *threads, **settings;
} given;

static const GOptionEntry options[] = {
    {"out", 0, 0, G_OPTION_ARG_FILENAME, &given.out,
     "The folder for chains, metrics and the explainer", "DIR"},
    {"using", 0, 0, G_OPTION_ARG_FILENAME, &given.using,
     "Learn nothing: explain new images or rows with this folder's explainer", "DIR"},
    {"target", 0, 0, G_OPTION_ARG_STRING, &given.target,
     "The column to explain (default: label, class, diagnosis, target or outcome)", "COLUMN"},
    {"concepts", 0, 0, G_OPTION_ARG_STRING, &given.concepts,
     "The columns to explain it by (default: all the others)", "A,B,..."},
    {"vision", 0, 0, G_OPTION_ARG_STRING, &given.vision,
     "How images are seen: dinov2 (default), resnet, another backbone, or none", "NAME"},
    {"model", 0, 0, G_OPTION_ARG_FILENAME, &given.model,
     "Take the concepts from what this trained model perceives", "MODEL"},
    {"set", 0, 0, G_OPTION_ARG_STRING_ARRAY, &given.settings,
     "A setting: statements, certainty, aim, refit, positive, corrupt, labelling or conjunctions",
     "KEY=VALUE"},
    {"seed", 0, 0, G_OPTION_ARG_STRING, &given.seed, "Of training and of corruption (default 0)",
     "S"},
    {"data-seed", 0, 0, G_OPTION_ARG_STRING, &given.data_seed,
     "Divides data that has no parts of its own (default 0)", "S"},
    {"device", 0, 0, G_OPTION_ARG_STRING, &given.device, "cpu (default), cuda or auto", "DEVICE"},
    {"threads", 0, 0, G_OPTION_ARG_STRING, &given.threads, "Default: all cores", "N"},
    {0},
};

static bool read_settings(struct explain_options *settings, GError **error)
{
    g_autoptr(json_t) pairs = settings_from_pairs(given.settings, error);
    if (pairs && given.model)
        json_object_set_new(pairs, "perception", tree_string(given.model));
    if (pairs && given.vision)
        json_object_set_new(pairs, "vision", tree_string(given.vision));
    return pairs && settings_load(explain_settings, pairs, settings, error);
}

static bool read_request(struct explain_request *request, GError **error)
{
    guint64 seed = 0, data_seed = 0;
    if (!option_whole("seed", given.seed, 0, G_MAXINT, &seed, error) ||
        !option_whole("data-seed", given.data_seed, 0, G_MAXINT, &data_seed, error) ||
        !nn_device_choose(given.device ? given.device : "cpu", &request->device, error))
        return false;
    request->target = given.target ? given.target : "auto";
    request->concepts = given.concepts ? given.concepts : "all";
    request->seed = (int)seed;
    request->data_seed = (int)data_seed;
    return read_settings(&request->options, error);
}

/* A misspelt label shows here as a class of its own. */
static void print_cases(const struct explain_outcome *outcome)
{
    const struct cases *cases = outcome->casebook->cases;
    const struct lexicon *lexicon = cases->lexicon;
    size_t counts[1 + LEXICON_MAX_CLASSES] = {0};
    for (size_t i = 0; i < cases->count; i++)
        counts[1 + cases->entries[i].label]++;
    printf("classes   ");
    for (int label = 0; label < lexicon->class_count; label++)
        printf("%s%s %zu%s", label ? ", " : "", lexicon->classes[label], counts[1 + label],
               label == lexicon->positive ? " (positive)" : "");
    if (counts[0])
        printf(", without a label %zu", counts[0]);
    printf("\nconcepts  %d, in %d rules\n\n", lexicon->count, outcome->explainer->rules->count);
}

static void print_scores(const struct explain_outcome *outcome)
{
    static const struct {
        const char *metric, *heading;
    } columns[] = {{"accuracy", "accuracy"},     {"f1", "F1"},
                   {"concepts", "concepts"},     {"concept_accuracy", "true"},
                   {"faithfulness", "faithful"}, {"corrected.accuracy", "corrected"},
                   {"corrected.edits", "edits"}};
    size_t shown = G_N_ELEMENTS(columns) - (outcome->sightings ? 0 : 2), index;
    g_autoptr(GArray) annotated = cases_annotated(outcome->casebook->cases, DATASET_TEST);
    printf("On %u test cases", outcome->labelled[DATASET_TEST]->len);
    if (annotated->len < outcome->labelled[DATASET_TEST]->len)
        printf(" (for truth, on the %u whose concepts are annotated)", annotated->len);
    printf(":\n%-17s %-9s", "method", "facts");
    for (size_t i = 0; i < shown; i++)
        printf(" %9s", columns[i].heading);
    json_t *line;
    json_array_foreach (outcome->card.lines, index, line) {
        if (!g_str_equal(tree_text(line, "split"), "test"))
            continue;
        printf("\n%-17s %-9s", tree_text(line, "method"), tree_text(line, "facts"));
        for (size_t i = 0; i < shown; i++) {
            const json_t *value =
                json_object_get(json_object_get(line, "metrics"), columns[i].metric);
            if (value)
                printf(" %9.3f", json_real_value(value));
            else
                printf(" %9s", "-");
        }
    }
    putchar('\n');
}

static void print_notes(const struct intake *intake)
{
    for (const char *const *note = dataset_notes(intake->dataset); *note; note++)
        g_printerr("note: %s\n", *note);
    size_t unused = dataset_truth(intake->dataset)->scene_count - intake->images->len;
    if (unused)
        g_printerr("note: %zu cases are not used: they %s, or repeat an image or a group of a "
                   "later part\n",
                   unused,
                   intake->labels.target ? "have no annotations" : "fit no class or several");
}

static bool learn(const char *data, int threads, GError **error)
{
    struct explain_request request = {data, .threads = threads};
    if (!read_request(&request, error) || !outcome_check_folder(given.out, error))
        return false;
    g_autoptr(Intake) intake = intake_open(&request, error);
    if (!intake)
        return false;
    print_notes(intake);
    g_autoptr(Outcome) outcome = experiment_run(intake, error);
    if (!outcome || !outcome_write(outcome, given.out, request.options.perception, error))
        return false;
    print_cases(outcome);
    print_scores(outcome);
    g_printerr("The chains are in %s/%s. This is a research tool and no medical device.\n",
               given.out, CASEBOOK_CHAINS);
    return true;
}

static bool consult(char **paths, int threads, GError **error)
{
    if (given.target || given.concepts || given.model || given.vision || given.settings ||
        given.seed || given.data_seed || given.device)
        return error_input(error,
                           "--using keeps the explainer's own settings, and takes only --threads");
    g_autoptr(Consultant) consultant = consultant_open(given.using, threads, error);
    g_autoptr(GArray) queries = consultant_queries();
    for (; consultant && *paths; paths++)
        if (!consultant_read(consultant, *paths, queries, error))
            return false;
    const struct query *asked = (const struct query *)(void *)queries->data;
    g_autofree struct chain *chains = g_new(struct chain, queries->len);
#pragma omp parallel for schedule(dynamic, 16) num_threads(threads)
    for (unsigned i = 0; i < queries->len; i++)
        chains[i] = consultant_answer(consultant, &asked[i], &(struct chain){0});
    for (unsigned i = 0; i < queries->len; i++) {
        g_auto(Chain) chain = chains[i];
        g_autoptr(json_t) line = json_pack("{ss}", "id", asked[i].id);
        chain_to_json(&chain, consultant_lexicon(consultant), line);
        tree_print_line(stdout, line, JSON_COMPACT);
    }
    return consultant;
}

static bool run(char **operands, GError **error)
{
    int threads = cores_available();
    if (!option_threads(given.threads, &threads, error))
        return false;
    if (!given.out == !given.using)
        return error_input(error,
                           "give --out DIR to learn an explainer, or --using DIR to use one");
    if (given.out && operands[1])
        return error_input(error, "an explainer is learned from one data set, and '%s' is a second",
                           operands[1]);
    return given.out ? learn(operands[0], threads, error) : consult(operands, threads, error);
}

const struct command command_explain = {
    .name = "explain",
    .operands = "DATA...",
    .summary = "Explain each case by a short chain of concepts that a person can check",
    .examples = "  groundwork explain derm7pt --out why\n"
                "  groundwork explain cases.csv --target referred --out why\n"
                "  groundwork explain clevr-hans3 --model clevr.safetensors --out why\n"
                "  groundwork explain --using why lesion.jpg new-cases.csv\n",
    .min_operands = 1,
    .max_operands = G_MAXINT,
    .options = options,
    .run = run,
};
