/* groundwork apply: judges facts or images by a run's rules, a saved theory or a typed rule. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/cores.h"
#include "cli/command.h"
#include "cli/runs/likeliest.h"
#include "cli/runs/run_rules.h"
#include "logic/facts_recast.h"
#include "logic/facts_text.h"
#include "logic/text.h"
#include "workers/perception/perceiver.h"
#include "workers/reasoners/reasoner.h"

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

struct judge {
    const struct theory *theory;
    const char *name; /* of a run's rule, or NULL */
    bool needed[SCHEMA_MAX_CONCEPTS];
    struct likeliest *likeliest; /* if the rule is one of several classes */
    size_t judged;
};

static bool has_suffix(const char *path, const char *suffix)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);
    return g_str_has_suffix(lower, suffix);
}

static bool is_facts(const char *path)
{
    return !model_path || strcmp(path, "-") == 0 || has_suffix(path, ".jsonl") ||
           has_suffix(path, ".json") || has_suffix(path, ".ndjson");
}

/* A name with a line break or the like is quoted, so that one image is always one line. */
static void append_name(GString *out, const char *name)
{
    const char *end = name;
    while (*end && !g_ascii_iscntrl(*end))
        end++;
    if (*end)
        text_append_json(out, name);
    else
        g_string_append(out, name);
}

static void append_phrase(GString *out, const struct schema *schema, const float *row,
                          struct facts_origin origin)
{
    size_t start = out->len;
    for (int i = schema->concept_count - 1; i >= 0; i--) {
        const struct schema_concept *entry = &schema->concepts[i];
        if (entry->scope != CONCEPT_OF_OBJECT || entry->kind != CONCEPT_CATEGORICAL ||
            facts_value(entry, row) < 0)
            continue;
        g_string_append(out, out->len > start ? " " : "");
        append_name(out, entry->values[facts_value(entry, row)]);
    }
    g_string_append(out, out->len > start ? "" : "object");
    if (isfinite(row[OBJECT_X] + row[OBJECT_Y]))
        g_string_append_printf(out, " at (%.4g, %.4g)",
                               round(row[OBJECT_X] * 100.0 * origin.width) / 100,
                               round(row[OBJECT_Y] * 100.0 * origin.height) / 100);
}

/* As size=large (0.97), or as a member of a JSON object. */
static void append_finding(GString *out, const struct schema_concept *entry, const float *row)
{
    bool numeric = entry->kind == CONCEPT_NUMERIC;
    int value = numeric ? 0 : facts_value(entry, row);
    void (*append_word)(GString *, const char *) = as_json ? text_append_json : append_name;
    append_word(out, entry->name);
    g_string_append(out, as_json ? ":{\"value\":" : "=");
    if (numeric ? !isfinite(row[entry->column]) : value < 0) {
        g_string_append(out, as_json ? "null" : "?");
    } else if (numeric) {
        g_string_append_printf(out, "%.4g", row[entry->column]);
    } else {
        append_word(out, entry->values[value]);
        g_string_append_printf(out, as_json ? ",\"probability\":%.4f" : " (%.2f)",
                               row[entry->column + value]);
    }
    g_string_append(out, as_json ? "}" : "");
}

/* What was found of the whole image's concepts that the theory reads. */
static GString *list_findings(const struct judge *judge, const struct facts *facts, size_t scene)
{
    GString *list = g_string_new(NULL);
    for (int i = 0; i < facts->schema->concept_count; i++) {
        const struct schema_concept *entry = &facts->schema->concepts[i];
        if (!judge->needed[i] || entry->scope != CONCEPT_OF_IMAGE ||
            entry->kind == CONCEPT_POSITION)
            continue;
        g_string_append(list, list->len == 0 ? "" : as_json ? "," : "; ");
        append_finding(list, entry, facts_image(facts, scene));
    }
    return list;
}

static void append_verdict(GString *out, struct judgement judgement, const char *path,
                           const char *rule)
{
    if (as_json) {
        g_string_append(out, "{\"image\":");
        text_append_json(out, path);
        if (rule)
            text_append_json(g_string_append(out, ",\"rule\":"), rule);
        g_string_append_printf(out, ",\"verdict\":%s,\"probability\":%.4f,\"objects\":[",
                               judgement.verdict ? "true" : "false", judgement.probability);
    } else {
        append_name(out, path);
        if (rule)
            append_name(g_string_append_c(out, '\t'), rule);
        g_string_append_printf(out, "\t%s\t%.3f\t", judgement.verdict ? "yes" : "no",
                               judgement.probability);
    }
}

static void append_objects(GString *out, struct judgement judgement, const struct facts *facts,
                           size_t scene, struct facts_origin origin)
{
    for (uint64_t rest = judgement.objects; rest; rest &= rest - 1) {
        const float *row = facts_object(facts, scene, __builtin_ctzll(rest));
        g_string_append(out, rest == judgement.objects ? "" : as_json ? "," : "; ");
        (as_json ? facts_text_append_object : append_phrase)(out, facts->schema, row, origin);
    }
}

static void append_findings(GString *out, const GString *findings, bool after_objects)
{
    if (as_json && findings->len > 0)
        g_string_append_printf(out, "],\"concepts\":{%s}}\n", findings->str);
    else if (as_json)
        g_string_append(out, "]}\n");
    else
        g_string_append_printf(out, "%s%s\n", after_objects && findings->len > 0 ? "; " : "",
                               findings->str);
}

/* `sizes` is NULL for facts that are in pixels already. */
static bool print_verdicts(void *context, char *const *paths, const struct image_size *sizes,
                           const struct facts *facts, GError **error)
{
    struct judge *judge = context;
    g_autoptr(Facts) recast =
        facts_recast(facts, theory_schema(judge->theory), judge->needed, error);
    if (!recast) {
        g_prefix_error(error, "%s does not fit the theory: ", model_path);
        return false;
    }
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t scene = 0; scene < facts->scene_count; scene++) {
        struct image_size size = sizes ? sizes[scene] : (struct image_size){1, 1};
        struct judgement judgement = theory_judge(judge->theory, recast, scene);
        if (judge->likeliest)
            likeliest_offer(judge->likeliest, judge->judged++, judge->name, judgement);
        g_autoptr(GString) findings = list_findings(judge, recast, scene);
        append_verdict(g_string_truncate(line, 0), judgement, paths[scene], judge->name);
        append_objects(line, judgement, facts, scene,
                       (struct facts_origin){paths[scene], size.width, size.height, scene});
        append_findings(line, findings, judgement.objects != 0);
        if (fputs(line->str, stdout) < 0)
            return error_errno(error, ERROR_FAILED, "standard output");
    }
    return true;
}

static struct judge judge_for(const struct theory *theory)
{
    struct judge judge = {.theory = theory};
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
    if (has_suffix(path, ".png") || has_suffix(path, ".jpg") || has_suffix(path, ".jpeg") ||
        g_file_test(path, G_FILE_TEST_IS_DIR))
        return error_input(error, "%s: images need --model, since '%.80s' is not a run folder",
                           path, text);
    struct judge judge = theory ? judge_for(theory) : (struct judge){0};
    g_autoptr(GPtrArray) images = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(Facts) facts =
        facts_text_read(path, theory ? theory_schema(theory) : NULL, judge.needed, images, error);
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
    return print_verdicts(&judge, (char **)images->pdata, NULL, facts, error);
}

static bool apply_to_images(const struct theory *theory, struct perceiver *perceiver,
                            GPtrArray *files, GError **error)
{
    struct judge judge = judge_for(theory);
    bool done = files->len == 0 || perceiver_run_files(perceiver, (char **)files->pdata, files->len,
                                                       print_verdicts, &judge, error);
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

static bool apply_run_rule(const struct run_rule *rule, const GPtrArray *files,
                           struct likeliest *likeliest, GError **error)
{
    g_autoptr(Theory) theory = load(rule->theory_path, error);
    g_autoptr(Perceiver) perceiver =
        theory ? perceiver_open(rule->model_path, NN_DEVICE_CPU, cores_available(), error) : NULL;
    if (!perceiver)
        return false;
    g_autofree char *summary = g_strchomp(theory_write(theory, THEORY_SUMMARY));
    fflush(stdout);
    fprintf(stderr, "%s: %s  [%s, F1 %.2f on held-out images]\n", rule->name, summary,
            rule->reasoner, rule->f1);
    struct judge judge = judge_for(theory);
    judge.name = rule->name;
    judge.likeliest = likeliest;
    return perceiver_run_files(perceiver, (char **)files->pdata, files->len, print_verdicts, &judge,
                               error);
}

static void append_class(GString *out, const char *path, struct likeliest_class best, guint classes)
{
    if (as_json) {
        text_append_json(g_string_append(out, "{\"image\":"), path);
        text_append_json(g_string_append(out, ",\"concept\":"), best.subject);
        text_append_json(g_string_append(out, ",\"likeliest\":"), best.value);
        g_string_append_printf(out, ",\"probability\":%.4f}\n", best.judgement.probability);
        return;
    }
    append_name(out, path);
    append_name(g_string_append_c(out, '\t'), best.subject);
    append_name(g_string_append_c(out, '\t'), best.value);
    g_string_append_printf(out, "\t%.3f\tthe likeliest of %u classes, of which %d said yes\n",
                           best.judgement.probability, classes, best.yeses);
}

static bool print_classes(const struct likeliest *likeliest, const GPtrArray *files, guint classes,
                          GError **error)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    for (guint i = 0; i < files->len; i++)
        if (likeliest_of(likeliest, i).value)
            append_class(lines, files->pdata[i], likeliest_of(likeliest, i), classes);
    return fputs(lines->str, stdout) >= 0 || error_errno(error, ERROR_FAILED, "standard output");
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
    for (guint i = 0; done && i < rules->len; i++)
        done = apply_run_rule(rules->pdata[i], files, likeliest, error);
    return done && (!likeliest || print_classes(likeliest, files, rules->len, error));
}

static bool apply_theory(char **operands, GError **error)
{
    const char *given = operands[0];
    g_autoptr(Perceiver) perceiver = NULL;
    if (model_path &&
        !(perceiver = perceiver_open(model_path, NN_DEVICE_CPU, cores_available(), error)))
        return false;
    bool saved = has_suffix(given, ".json") || (g_file_test(given, G_FILE_TEST_EXISTS) &&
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
