#include "workers/explain/outcome.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "workers/nn/tensor_file.h"

#define METRICS_FILE "metrics.csv"
#define CURVES_FILE "intervention.csv"
#define RULES_FILE "rules.txt"

struct outcome *outcome_create(struct casebook *casebook, struct explainer *explainer)
{
    struct outcome *outcome = g_new0(struct outcome, 1);
    outcome->casebook = casebook;
    outcome->explainer = explainer;
    outcome->lines = json_array();
    outcome->curves =
        g_string_new("method,facts,protocol,limit,cases,questions,edits,accuracy,f1\n");
    for (enum dataset_part split = 0; split < DATASET_PARTS; split++)
        outcome->labelled[split] = cases_labelled(casebook->cases, split);
    return outcome;
}

void outcome_destroy(struct outcome *outcome)
{
    if (!outcome)
        return;
    casebook_destroy(outcome->casebook);
    explainer_destroy(outcome->explainer);
    json_decref(outcome->lines);
    g_string_free(outcome->curves, true);
    g_free(outcome->sightings);
    for (enum dataset_part split = 0; split < DATASET_PARTS; split++)
        g_array_unref(outcome->labelled[split]);
    g_free(outcome);
}

/* Returns the metrics of a line, which is added if it is new. */
static json_t *metrics_of(struct outcome *outcome, const char *method, enum chain_source source,
                          enum dataset_part split)
{
    g_autoptr(json_t) wanted =
        json_pack("{ss ss ss}", "method", method, "facts", chain_source_names[source], "split",
                  dataset_part_names[split]);
    for (size_t i = 0; i < json_array_size(outcome->lines); i++) {
        json_t *line = json_array_get(outcome->lines, i);
        json_object_set(wanted, "metrics", json_object_get(line, "metrics"));
        if (json_equal(wanted, line))
            return json_object_get(line, "metrics");
    }
    json_object_set_new(wanted, "metrics", json_object());
    json_array_append(outcome->lines, wanted);
    return json_object_get(wanted, "metrics");
}

static void set_metric(json_t *metrics, const char *name, double value)
{
    if (isfinite(value))
        json_object_set_new(metrics, name, json_real(value));
}

static void set_scores(json_t *metrics, struct scores scores)
{
    for (int i = 0; i < SCORES; i++)
        set_metric(metrics, score_names[i], scores.values[i]);
}

void outcome_score_chains(struct outcome *outcome, enum chain_source source,
                          enum chain_method method, bool checkable)
{
    const struct casebook *casebook = outcome->casebook;
    for (enum dataset_part split = DATASET_VAL; split <= DATASET_TEST; split++) {
        struct scores scores =
            scores_of_chains(casebook->cases, outcome->labelled[split],
                             casebook->chains[source][method], outcome->explainer->rules);
        if (!checkable)
            scores.values[SCORE_CONCEPT_ACCURACY] = NAN;
        set_scores(metrics_of(outcome, chain_method_names[method], source, split), scores);
    }
}

void outcome_score_baseline(struct outcome *outcome, const char *method, const int *diagnoses,
                            const struct chain *chains)
{
    const struct cases *cases = outcome->casebook->cases;
    for (enum dataset_part split = DATASET_VAL; split <= DATASET_TEST; split++) {
        const GArray *which = outcome->labelled[split];
        set_scores(metrics_of(outcome, method, CHAIN_PREDICTED, split),
                   chains ? scores_of_chains(cases, which, chains, NULL)
                          : scores_of_diagnoses(cases, which, diagnoses));
    }
}

static void append_curve(GString *rows, const char *method, enum protocol protocol,
                         const GArray *curve)
{
    for (unsigned limit = 0; limit < curve->len; limit++) {
        const struct curve_point *point = &g_array_index(curve, struct curve_point, limit);
        double f1 = point->scores.values[SCORE_F1];
        g_string_append_printf(rows, "%s,predicted,%s,%u,%zu,%.6g,%.6g,%.6g,%.6g\n", method,
                               protocol_names[protocol], limit, point->cases, point->questions,
                               point->edits, point->scores.values[SCORE_ACCURACY],
                               isnan(f1) ? 0 : f1);
    }
}

void outcome_intervene(struct outcome *outcome, const char *method, struct subject subject)
{
    const GArray *test = outcome->labelled[DATASET_TEST];
    GArray *curves[PROTOCOLS];
    intervention_curves(subject, outcome->casebook->cases, test, outcome->sightings, curves);
    const GArray *paper = curves[PROTOCOL_WRONG_CASES];
    struct curve_point before = g_array_index(paper, struct curve_point, 0);
    struct curve_point after = g_array_index(paper, struct curve_point, paper->len - 1);
    json_t *metrics = metrics_of(outcome, method, CHAIN_PREDICTED, DATASET_TEST);
    set_metric(metrics, "corrected.accuracy", after.scores.values[SCORE_ACCURACY]);
    set_metric(metrics, "corrected.gain",
               after.scores.values[SCORE_ACCURACY] - before.scores.values[SCORE_ACCURACY]);
    set_metric(metrics, "corrected.cases", (double)after.cases);
    if (after.cases)
        set_metric(metrics, "corrected.edits", after.edits * test->len / (double)after.cases);
    for (enum protocol protocol = 0; protocol < PROTOCOLS; protocol++) {
        append_curve(outcome->curves, method, protocol, curves[protocol]);
        g_array_unref(curves[protocol]);
    }
}

static bool folder_has(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

bool outcome_check_folder(const char *folder, GError **error)
{
    static const char *const names[] = {CASEBOOK_CHAINS,     CASEBOOK_SUMMARY, METRICS_FILE,
                                        CURVES_FILE,         RULES_FILE,       OUTCOME_SIGHTINGS,
                                        EXPLAINER_PERCEPTION};
    if (g_file_test(folder, G_FILE_TEST_EXISTS) && !g_file_test(folder, G_FILE_TEST_IS_DIR))
        return error_input(error, "%s: is not a folder", folder);
    for (size_t i = 0; !folder_has(folder, EXPLAINER_FILE) && i < G_N_ELEMENTS(names); i++)
        if (folder_has(folder, names[i]))
            return error_input(error,
                               "%s: has a file %s that would be replaced; choose another folder",
                               folder, names[i]);
    return true;
}

static bool write_text(const char *folder, const char *name, const char *text, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return file_write(path, text, strlen(text), error);
}

static char *metrics_text(const json_t *lines)
{
    GString *text = g_string_new("method,facts,split,metric,value\n");
    for (size_t i = 0; i < json_array_size(lines); i++) {
        const char *method = NULL, *facts = NULL, *split = NULL, *name;
        json_t *metrics = NULL, *value;
        json_unpack(json_array_get(lines, i), "{ss ss ss so}", "method", &method, "facts", &facts,
                    "split", &split, "metrics", &metrics);
        json_object_foreach (metrics, name, value)
            g_string_append_printf(text, "%s,%s,%s,%s,%.6g\n", method, facts, split, name,
                                   json_real_value(value));
    }
    return g_string_free(text, false);
}

static bool write_sightings(const struct outcome *outcome, const char *folder, GError **error)
{
    const struct cases *cases = outcome->casebook->cases;
    g_autofree char *path = g_build_filename(folder, OUTCOME_SIGHTINGS, NULL);
    if (!outcome->sightings) {
        unlink(path); /* an earlier outcome's */
        return true;
    }
    g_autoptr(TensorFile) file = tensor_file_create();
    tensor_file_add(file, "sightings",
                    (const int[]){(int)cases->count, (int)sighting_width(cases->lexicon), 0},
                    outcome->sightings);
    return tensor_file_write(file, path, error);
}

static bool copy_perception(const char *model, const char *folder, GError **error)
{
    size_t size = 0;
    g_autofree char *bytes = file_read(model, G_MAXINT, &size, error);
    g_autofree char *path = g_build_filename(folder, EXPLAINER_PERCEPTION, NULL);
    return bytes && file_write(path, bytes, size, error);
}

bool outcome_write(const struct outcome *outcome, const char *folder, const char *perception,
                   GError **error)
{
    g_autofree char *metrics = metrics_text(outcome->lines);
    g_autofree char *rules = rules_text(outcome->explainer->rules);
    return explainer_write(outcome->explainer, folder, error) &&
           (!*perception || copy_perception(perception, folder, error)) &&
           write_sightings(outcome, folder, error) &&
           write_text(folder, RULES_FILE, rules, error) &&
           write_text(folder, METRICS_FILE, metrics, error) &&
           write_text(folder, CURVES_FILE, outcome->curves->str, error) &&
           casebook_write(outcome->casebook, folder, error);
}
