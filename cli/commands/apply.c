/* groundwork apply: judges facts or images by a run's rules, a saved theory or a typed rule. */
#include <stdio.h>
#include <string.h>

#include "base/cores.h"
#include "cli/apply/sights.h"
#include "cli/apply/verdicts.h"
#include "cli/command.h"
#include "cli/runs/run_rules.h"
#include "logic/facts_text.h"
#include "workers/data/image.h"
#include "workers/data/words.h"

static char *model_path, *reasoner;
static gboolean as_json, plain;

static const GOptionEntry options[] = {
    {"model", 0, 0, G_OPTION_ARG_FILENAME, &model_path,
     "Perceive images with this model, which also gives a typed rule its words", "MODEL"},
    {"reasoner", 0, 0, G_OPTION_ARG_STRING, &reasoner,
     "Judge by this reasoner's rules in a run folder (default: the job's first)", "NAME"},
    {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print one JSON object for each image", NULL},
    {"plain", 0, 0, G_OPTION_ARG_NONE, &plain,
     "Judge a saved rule on the likeliest facts alone, as its Prolog does", NULL},
    {0},
};

static bool is_facts(const char *path)
{
    return !model_path || strcmp(path, "-") == 0 ||
           words_end_in(path, WORDS(".jsonl", ".json", ".ndjson"));
}

static struct judge judge_for(const struct theory *theory)
{
    struct judge judge = {theory, as_json, .model = model_path};
    theory_mark_concepts(theory, judge.needed);
    return judge;
}

static struct theory *read_rule(const struct schema *schema, const char *text, GError **error)
{
    struct theory *theory = theory_from_rule(schema, text, error);
    if (!theory)
        g_prefix_error(error, "'%.80s' is neither a file nor a rule: ", text);
    return theory;
}

/* With no theory, `text` is read as a rule in the words that the file uses. */
static bool apply_to_facts(const struct theory *theory, const char *text, const char *path,
                           GError **error)
{
    if (image_named_as_one(path) || g_file_test(path, G_FILE_TEST_IS_DIR))
        return error_input(error, "%s: images need --model, since '%.80s' is not a run folder",
                           path, text);
    struct judge judge = theory ? judge_for(theory) : (struct judge){0};
    g_autoptr(GPtrArray) images = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(Facts) facts = facts_text_read(path, theory ? theory_schema(theory) : NULL,
                                             judge.needed, cores_available(), images, error);
    if (!facts)
        return false;
    g_autoptr(GError) fault = NULL;
    g_autoptr(Theory) typed = theory ? NULL : read_rule(facts->schema, text, &fault);
    if (fault)
        return error_input(error,
                           "%s\n(The words come from %s. Relations, and values that it never "
                           "mentions, need --model.)",
                           fault->message, path);
    if (typed)
        judge = judge_for(typed);
    return verdicts_print(&judge, (char **)images->pdata, NULL, facts, error);
}

static bool apply_to_images(const struct theory *theory, struct perceiver *perceiver,
                            GPtrArray *files, GError **error)
{
    struct judge judge = judge_for(theory);
    bool done = files->len == 0 || perceiver_run_files(perceiver, (char **)files->pdata, files->len,
                                                       verdicts_print, &judge, error);
    g_ptr_array_set_size(files, 0);
    return done;
}

static struct theory *load(const char *path, GError **error)
{
    g_autoptr(Theory) theory = theory_load(path, error);
    if (!theory || !plain)
        return g_steal_pointer(&theory);
    g_autofree char *text = theory_write(theory, THEORY_RULE);
    if (!text)
        error_input(error, "%s: --plain needs a rule, but this theory is from '%s'", path,
                    theory_reasoner(theory));
    return text ? theory_from_rule(theory_schema(theory), text, error) : NULL;
}

static bool apply_run_rule(const struct run_rule *rule, struct sights *sights,
                           struct likeliest *likeliest, GError **error)
{
    g_autoptr(Theory) theory = load(rule->theory_path, error);
    if (!theory)
        return false;
    g_autofree char *summary = g_strchomp(theory_write(theory, THEORY_SUMMARY));
    fflush(stdout);
    fprintf(stderr, "%s: %s  [%s, F1 %.2f on held-out images]\n", rule->name, summary,
            rule->reasoner, rule->f1);
    struct judge judge = judge_for(theory);
    judge.model = rule->model_path;
    judge.name = rule->name;
    judge.likeliest = likeliest;
    return sights_show(sights, rule->model_path, verdicts_print, &judge, error);
}

static bool apply_run(const char *folder, char **paths, GError **error)
{
    if (model_path)
        return error_input(error, "%s: a run's rules have their own models, so leave out --model",
                           folder);
    g_autoptr(GPtrArray) rules = run_rules_choose(folder, reasoner, error);
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    bool done = rules != NULL;
    for (; done && *paths; paths++)
        done = image_find(*paths, files, error);
    g_autoptr(Likeliest) likeliest = likeliest_create(folder, files->len);
    g_autoptr(Sights) sights = sights_create(files);
    for (guint i = 0; done && i < rules->len; i++)
        done = apply_run_rule(rules->pdata[i], sights, likeliest, error);
    return done &&
           (!likeliest || verdicts_print_classes(likeliest, files, rules->len, as_json, error));
}

static bool apply_theory(char **operands, GError **error)
{
    const char *given = operands[0];
    g_autoptr(Perceiver) perceiver = NULL;
    if (model_path &&
        !(perceiver = perceiver_open(model_path, NN_DEVICE_CPU, cores_available(), error)))
        return false;
    bool saved = words_end_in(given, WORDS(".json")) || (g_file_test(given, G_FILE_TEST_EXISTS) &&
                                                         !g_file_test(given, G_FILE_TEST_IS_DIR));
    g_autoptr(Theory) theory = saved       ? load(given, error)
                               : perceiver ? read_rule(perceiver_schema(perceiver), given, error)
                                           : NULL;
    if (!theory && (saved || perceiver))
        return false;
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    for (char **path = operands + 1; *path; path++) {
        bool done = !is_facts(*path)
                        ? image_find(*path, files, error)
                        : (!perceiver || apply_to_images(theory, perceiver, files, error)) &&
                              apply_to_facts(theory, given, *path, error);
        if (!done)
            return false;
    }
    return !perceiver || apply_to_images(theory, perceiver, files, error);
}

static bool run(char **operands, GError **error)
{
    if (run_rules_is_folder(operands[0]))
        return apply_run(operands[0], operands + 1, error);
    if (reasoner)
        return error_input(error, "%s: not a run folder, which --reasoner needs", operands[0]);
    return apply_theory(operands, error);
}

const struct command command_apply = {
    .name = "apply",
    .operands = "RUN_THEORY_OR_RULE INPUT...",
    .summary = "Judge images or facts by a run's rules, a saved theory or a typed rule",
    .examples =
        "  groundwork apply runs/clinic new.jpg\n"
        "  groundwork apply theory.json --model model.safetensors photos/\n"
        "  groundwork apply 'exists large red sphere' facts.jsonl\n"
        "  groundwork perceive model.safetensors photos/ | groundwork apply theory.json -\n",
    .min_operands = 2,
    .max_operands = G_MAXINT,
    .options = options,
    .run = run,
};
