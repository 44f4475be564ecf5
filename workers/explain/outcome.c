#include "workers/explain/outcome.h"

#include <math.h>
#include <unistd.h>

#include "base/file.h"
#include "workers/nn/tensor_file.h"

#define RULES_FILE "rules.txt"

struct explain_outcome *outcome_create(struct casebook *casebook, struct explainer *explainer,
                                       int threads)
{
    struct explain_outcome *outcome = g_new0(struct explain_outcome, 1);
    outcome->casebook = casebook;
    outcome->explainer = explainer;
    outcome->threads = threads;
    outcome->card = scorecard_start();
    for (enum dataset_part split = 0; split < DATASET_PARTS; split++)
        outcome->labelled[split] = cases_labelled(casebook->cases, split);
    return outcome;
}

void outcome_destroy(struct explain_outcome *outcome)
{
    if (!outcome)
        return;
    casebook_destroy(outcome->casebook);
    explainer_destroy(outcome->explainer);
    scorecard_clear(&outcome->card);
    g_free(outcome->sightings);
    for (enum dataset_part split = 0; split < DATASET_PARTS; split++)
        g_array_unref(outcome->labelled[split]);
    g_free(outcome);
}

void outcome_score_chains(struct explain_outcome *outcome, enum chain_source source,
                          enum chain_method method, bool checkable)
{
    const struct casebook *casebook = outcome->casebook;
    for (enum dataset_part split = DATASET_VAL; split <= DATASET_TEST; split++) {
        g_autoptr(GArray) which =
            (source == CHAIN_TRUTH ? cases_annotated : cases_labelled)(casebook->cases, split);
        struct scores scores = scores_of_chains(
            casebook->cases, which, casebook->chains[source][method], outcome->explainer->rules);
        if (!checkable)
            scores.values[SCORE_CONCEPT_ACCURACY] = NAN;
        scorecard_set_scores(
            scorecard_metrics(&outcome->card, chain_method_names[method], source, split), scores);
    }
}

void outcome_score_baseline(struct explain_outcome *outcome, const char *method,
                            const int *diagnoses, const struct chain *chains)
{
    const struct cases *cases = outcome->casebook->cases;
    for (enum dataset_part split = DATASET_VAL; split <= DATASET_TEST; split++) {
        const GArray *which = outcome->labelled[split];
        scorecard_set_scores(scorecard_metrics(&outcome->card, method, CHAIN_PREDICTED, split),
                             chains ? scores_of_chains(cases, which, chains, NULL)
                                    : scores_of_diagnoses(cases, which, diagnoses));
    }
}

void outcome_intervene(struct explain_outcome *outcome, const char *method, struct subject subject)
{
    const GArray *test = outcome->labelled[DATASET_TEST];
    GArray *curves[PROTOCOLS];
    intervention_curves(subject, outcome->casebook->cases, test, outcome->sightings, curves);
    scorecard_set_corrections(
        scorecard_metrics(&outcome->card, method, CHAIN_PREDICTED, DATASET_TEST), "corrected.",
        curves[PROTOCOL_WRONG_CASES], test->len);
    for (enum protocol protocol = 0; protocol < PROTOCOLS; protocol++) {
        scorecard_add_curve(&outcome->card, method, protocol, curves[protocol]);
        g_array_unref(curves[protocol]);
    }
}

bool outcome_check_folder(const char *folder, GError **error)
{
    static const char *const names[] = {CASEBOOK_CHAINS,     CASEBOOK_SUMMARY, SCORECARD_METRICS,
                                        SCORECARD_CURVES,    RULES_FILE,       OUTCOME_SIGHTINGS,
                                        EXPLAINER_PERCEPTION};
    if (g_file_test(folder, G_FILE_TEST_EXISTS) && !g_file_test(folder, G_FILE_TEST_IS_DIR))
        return error_input(error, "%s: is not a folder", folder);
    for (size_t i = 0; !file_exists_in(folder, EXPLAINER_FILE) && i < G_N_ELEMENTS(names); i++)
        if (file_exists_in(folder, names[i]))
            return error_input(error,
                               "%s: has a file %s that would be replaced; choose another folder",
                               folder, names[i]);
    return true;
}

static bool write_sightings(const struct explain_outcome *outcome, const char *folder,
                            GError **error)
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

bool outcome_write(const struct explain_outcome *outcome, const char *folder,
                   const char *perception, GError **error)
{
    g_autofree char *path = g_build_filename(folder, RULES_FILE, NULL);
    g_autofree char *rules = rules_text(outcome->explainer->rules);
    return explainer_write(outcome->explainer, folder, error) &&
           (!*perception || copy_perception(perception, folder, error)) &&
           write_sightings(outcome, folder, error) && file_write_text(path, rules, error) &&
           scorecard_write(&outcome->card, folder, error) &&
           casebook_write(outcome->casebook, folder, outcome->threads, error);
}
