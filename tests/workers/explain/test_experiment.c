/* Whole experiments: on tables, on Derm7pt's layout with stand-in pictures, and on real tables. */
#include <string.h>

#include "base/file.h"
#include "base/rng.h"
#include "base/tree.h"
#include "tests/support/miniature.h"
#include "tests/support/scratch_folder.h"
#include "workers/explain/consult.h"
#include "workers/explain/experiment.h"

/* `pairs` are settings, with spaces between them. */
static struct explain_outcome *attempt(const char *data, const char *pairs, const char *cache,
                                       GError **error)
{
    struct explain_request request = {data,         "auto",        "all", .device = NN_DEVICE_CPU,
                                      .threads = 2, .cache = cache};
    g_auto(GStrv) list = g_strsplit(pairs, " ", -1);
    g_autoptr(json_t) given = settings_from_pairs(list, NULL);
    assert_true(settings_load(explain_settings, given, &request.options, NULL));
    g_autoptr(Intake) intake = intake_open(&request, error);
    return intake ? experiment_run(intake, error) : NULL;
}

static struct explain_outcome *run(const char *data, const char *pairs, const char *cache)
{
    GError *error = NULL;
    struct explain_outcome *outcome = attempt(data, pairs, cache, &error);
    assert_no_error(error);
    return outcome;
}

static double measured(const struct explain_outcome *outcome, const char *method, const char *facts,
                       const char *metric)
{
    size_t index;
    json_t *line, *value = NULL;
    json_array_foreach (outcome->card.lines, index, line)
        if (g_str_equal(tree_text(line, "method"), method) &&
            g_str_equal(tree_text(line, "facts"), facts) &&
            g_str_equal(tree_text(line, "split"), "test"))
            value = json_object_get(json_object_get(line, "metrics"), metric);
    assert_non_null(value);
    return json_real_value(value);
}

static void assert_same_chain(const struct chain *a, const struct chain *b,
                              const struct lexicon *lexicon)
{
    assert_int_equal(!a, !b);
    g_autofree char *first = a ? chain_text(a, lexicon) : NULL,
                    *second = b ? chain_text(b, lexicon) : NULL;
    assert_int_equal(g_strcmp0(first, second), 0);
}

static void assert_same_chains(const struct casebook *a, const struct casebook *b)
{
    assert_int_equal(a->cases->count, b->cases->count);
    for (size_t i = 0; i < a->cases->count; i++)
        for (enum chain_source source = 0; source < CHAIN_SOURCES; source++)
            for (enum chain_method method = 0; method < CHAIN_METHODS; method++)
                assert_same_chain(casebook_chain(a, i, source, method),
                                  casebook_chain(b, i, source, method), a->cases->lexicon);
}

/* The label is a xor b, or with three classes also depends on the site. A few cells are empty. With
 * a `scramble`, the test labels are drawn at random. */
static const char *write_table(void **state, uint64_t seed, int classes, uint64_t scramble)
{
    static const char *const sites[] = {"arm", "back", "face"}, *const labels[] = {"low", "high",
                                                                                   "odd"};
    g_autoptr(GString) text = g_string_new("id,a,b,noise,site,width,label,split\n");
    for (uint64_t row = 0; row < 300; row++) {
        struct rng rng = rng_keyed(seed, row, 0), other = rng_keyed(scramble, row, 1);
        uint32_t a = rng_below(&rng, 2), b = rng_below(&rng, 2), site = rng_below(&rng, 3);
        uint32_t noise = rng_below(&rng, 5), width = rng_below(&rng, 90);
        uint32_t label = classes == 3 && site == 2 ? 2 : a ^ b, part = (uint32_t)MIN(row % 5, 2);
        if (scramble && part == 0)
            label = rng_below(&other, (uint32_t)classes);
        g_string_append_printf(text, "c%d,%u,%u,%s,%s,%u.5,%s,%s\n", (int)row, a, b,
                               !noise      ? ""
                               : noise % 2 ? "yes"
                                           : "no",
                               sites[site], width, labels[label],
                               dataset_part_names[DATASET_TEST - part]);
    }
    return scratch_folder_write(state, "table/t.csv", text->str, text->len);
}

static void gates_find_what_no_linear_model_can(void **state)
{
    for (int classes = 2; classes <= 3; classes++) {
        g_autoptr(Outcome) outcome = run(write_table(state, 1, classes, 0), "", NULL);
        assert_float_equal(measured(outcome, "nerd", "truth", "f1"), 1, 0);
        assert_float_equal(measured(outcome, "nerd", "truth", "faithfulness"), 1, 0);
        assert_float_equal(measured(outcome, "nerd", "truth", "concept_accuracy"), 1, 0);
        assert_true(measured(outcome, "nerd", "truth", "concepts") <= classes);
        assert_true(measured(outcome, "all_concepts", "truth", "accuracy") < 0.9);
    }
}

static void test_labels_change_no_chain_and_no_prediction(void **state)
{
    for (uint64_t seed = 1; seed <= 4; seed++) {
        int classes = 2 + (int)(seed % 2);
        g_autoptr(Outcome) honest = run(write_table(state, seed, classes, 0), "corrupt=0.2", NULL);
        g_autoptr(Outcome) scrambled =
            run(write_table(state, seed, classes, seed), "corrupt=0.2", NULL);
        assert_same_chains(honest->casebook, scrambled->casebook);
        assert_true(measured(scrambled, "nerd", "truth", "accuracy") < 0.8);
        size_t index;
        json_t *line;
        json_array_foreach (honest->card.lines, index, line) /* the baselines that have no chains */
            assert_true(g_str_equal(tree_text(line, "split"), "test") ||
                        json_equal(line, json_array_get(scrambled->card.lines, index)));
    }
}

static void correcting_every_case_ends_at_the_true_concepts(void **state)
{
    g_autoptr(Outcome) outcome = run(write_table(state, 5, 2, 0), "corrupt=0.25", NULL);
    const struct explainer *explainer = outcome->explainer;
    GArray *curves[PROTOCOLS];
    intervention_curves((struct subject){explainer->rules, explainer->narrator, explainer->budget},
                        outcome->casebook->cases, outcome->labelled[DATASET_TEST],
                        outcome->sightings, curves);
    double before = measured(outcome, "nerd", "predicted", "accuracy");
    struct curve_point last[PROTOCOLS];
    for (enum protocol protocol = 0; protocol < PROTOCOLS; protocol++) {
        struct curve_point first = g_array_index(curves[protocol], struct curve_point, 0);
        last[protocol] =
            g_array_index(curves[protocol], struct curve_point, curves[protocol]->len - 1);
        assert_float_equal(first.scores.values[SCORE_ACCURACY], before, 1e-9);
        assert_true(before < 0.85 && first.questions == 0);
        assert_float_equal(last[protocol].scores.values[SCORE_ACCURACY], 1, 0);
        g_array_unref(curves[protocol]);
    }
    assert_true(last[PROTOCOL_WRONG_CASES].questions < last[PROTOCOL_ALL_CASES].questions);
    assert_true(measured(outcome, "nerd", "predicted", "corrected.edits") <
                measured(outcome, "cbm_sequential", "predicted", "corrected.edits"));
}

/* Each query is answered as the experiment answered the case of the same number. */
/* Two rows in three have only an age and the outcome. */
static void rows_without_concepts_neither_teach_nor_test_the_rules(void **state)
{
    g_autoptr(GString) text = g_string_new("a,b,age,label\n");
    for (uint64_t row = 0; row < 600; row++) {
        struct rng rng = rng_keyed(7, row, 0);
        uint32_t a = rng_below(&rng, 2), b = rng_below(&rng, 2);
        g_autofree char *concepts = row % 3 ? g_strdup(",") : g_strdup_printf("%u,%u", a, b);
        g_string_append_printf(text, "%s,%u,%s\n", concepts, 20 + rng_below(&rng, 60),
                               a ^ b ? "yes" : "no");
    }
    const char *table = scratch_folder_write(state, "table/t.csv", text->str, text->len);
    g_autoptr(Outcome) outcome = run(table, "corrupt=0.1", NULL);
    assert_float_equal(measured(outcome, "nerd", "truth", "accuracy"), 1, 0);
    assert_true(measured(outcome, "nerd", "predicted", "accuracy") < 0.9);
    g_autoptr(GArray) taught = casebook_taught(outcome->casebook);
    assert_in_range(taught->len, 100, 200);
    for (unsigned i = 0; i < taught->len; i++)
        assert_int_equal(g_array_index(taught, uint32_t, i) % 3, 0);
}

/* The features give the label away, and still a person who checks every concept is heeded. */
static void exact_rules_outvote_the_image_once_all_is_checked(void **state)
{
    g_autoptr(GString) text = g_string_new("a,b,label\n");
    for (unsigned row = 0; row < 200; row++)
        g_string_append_printf(text, "%u,%u,%s\n", row % 2, row / 2 % 2,
                               row % 4 == 3 ? "yes" : "no");
    const char *table = scratch_folder_write(state, "table/t.csv", text->str, text->len);
    g_autoptr(Outcome) outcome = run(table, "corrupt=0.001", NULL);
    const struct explainer *explainer = outcome->explainer;
    const struct cases *cases = outcome->casebook->cases;
    for (size_t seen = 0; seen < 4; seen++) {
        for (size_t said = 0; said < 4; said++) {
            g_auto(Chain) checked =
                chain_of_findings(cases->lexicon, cases_findings(cases, said), -1);
            g_auto(Chain) told =
                narrator_tell(explainer->narrator, explainer->rules, explainer->budget,
                              outcome->sightings + seen * sighting_width(cases->lexicon), &checked);
            assert_int_equal(told.diagnosis, cases->entries[said].label);
        }
    }
}

static void a_checked_chain_goes_on_until_no_doubt_can_overturn_it(void **state)
{
    g_autoptr(Outcome) outcome = run(write_table(state, 6, 3, 0), "corrupt=0.25", NULL);
    const struct explainer *explainer = outcome->explainer;
    const struct cases *cases = outcome->casebook->cases;
    for (size_t i = 0; i < cases->count; i++) {
        const float *sighting = outcome->sightings + i * sighting_width(cases->lexicon);
        g_auto(Chain) checked = {0};
        chain_append(&checked, 0, cases_findings(cases, i)[0]);
        g_auto(Chain) told = narrator_tell(explainer->narrator, explainer->rules, explainer->budget,
                                           sighting, &checked);
        assert_true(budget_suffices_under(explainer->rules, explainer->budget, sighting, &told));
    }
}

static void assert_answers_as_recorded(struct consultant *consultant, const char *path,
                                       const struct casebook *casebook, enum chain_source source)
{
    g_autoptr(GArray) queries = consultant_queries();
    assert_true(consultant_read(consultant, path, queries, NULL));
    assert_true(queries->len > 0);
    for (unsigned i = 0; i < queries->len; i++) {
        g_auto(Chain) chain = consultant_answer(
            consultant, &g_array_index(queries, struct query, i), &(struct chain){0});
        assert_same_chain(&chain, casebook_chain(casebook, i, source, CHAIN_NERD),
                          casebook->cases->lexicon);
    }
}

static void the_folder_reads_back_and_answers_for_new_rows(void **state)
{
    const char *table = write_table(state, 6, 3, 0), *folder = scratch_folder_path(state, "out");
    g_autoptr(Outcome) outcome = run(table, "corrupt=0.1", NULL);
    assert_true(outcome_write(outcome, folder, "", NULL));
    g_autoptr(Casebook) casebook = casebook_read(folder, NULL);
    assert_same_chains(outcome->casebook, casebook);
    assert_memory_equal(casebook->cases->findings, outcome->casebook->cases->findings,
                        casebook->cases->count * casebook->cases->lexicon->count);
    g_autoptr(Consultant) consultant = consultant_open(folder, 1, NULL);
    assert_answers_as_recorded(consultant, table, casebook, CHAIN_TRUTH);
}

/* Changes each digit in the file in turn. */
static void a_damaged_explainer_is_refused_or_harmless(void **state)
{
    const char *folder = scratch_folder_path(state, "out");
    const char *path = scratch_folder_path(state, "out/" EXPLAINER_FILE);
    g_autoptr(Outcome) outcome = run(write_table(state, 7, 2, 0), "", NULL);
    assert_true(explainer_write(outcome->explainer, folder, NULL));
    size_t size = 0, refused = 0;
    g_autofree char *bytes = file_read(path, G_MAXINT, &size, NULL);
    for (size_t i = 8; i < size; i++) {
        char kept = bytes[i];
        if (!g_ascii_isdigit(kept))
            continue;
        bytes[i] = '9';
        assert_true(file_write_quickly(path, bytes, size, NULL));
        bytes[i] = kept;
        g_autoptr(Explainer) explainer = explainer_read(folder, NULL);
        g_auto(Chain) chain = explainer
                                  ? explainer_tell(explainer, outcome->casebook->cases->findings)
                                  : (struct chain){0};
        assert_in_range(chain.diagnosis, 0, 1);
        refused += !explainer;
    }
    assert_true(refused > 10);
}

enum { LESIONS = 90, SIDE = 32 };

/* A veil makes a picture blue and an atypical network makes it red. A melanoma has both. */
static const char *write_derm7pt(void **state)
{
    g_autoptr(GString) meta = g_string_new(
        "case_num,diagnosis,seven_point_score,pigment_network,streaks,pigmentation,"
        "regression_structures,dots_and_globules,blue_whitish_veil,vascular_structures,derm\n");
    for (int row = 0; row < LESIONS; row++) {
        struct rng rng = rng_keyed(8, (uint64_t)row, 0);
        bool veil = rng_below(&rng, 3), atypical = rng_below(&rng, 3);
        g_string_append_printf(meta,
                               "%d,%s,0,%s,absent,absent,absent,absent,%s,absent,A/Case%02d.PNG\n",
                               row + 1, veil && atypical ? "melanoma (in situ)" : "melanosis",
                               atypical ? "atypical" : "typical", veil ? "present" : "absent", row);
        uint8_t rgb[SIDE * SIDE * 3], base[] = {atypical ? 200 : 40, 100, veil ? 200 : 40};
        for (size_t i = 0; i < sizeof rgb; i++)
            rgb[i] = (uint8_t)(base[i % 3] + rng_below(&rng, 40));
        g_autofree char *name = g_strdup_printf("derm/release_v0/images/a/case%02d.png", row);
        assert_true(image_save(scratch_folder_write(state, name, "", 0),
                               (struct image_size){SIDE, SIDE}, rgb, NULL));
    }
    scratch_folder_write(state, "derm/release_v0/meta/meta.csv", meta->str, meta->len);
    for (int part = 0; part < DATASET_PARTS; part++) {
        g_autoptr(GString) text = g_string_new("indexes\n");
        for (int row = 0; row < LESIONS; row++)
            if (MAX(row % 5 - 2, 0) == part)
                g_string_append_printf(text, "%d\n", row);
        g_autofree char *name =
            g_strdup_printf("derm/release_v0/meta/%s_indexes.csv",
                            part == DATASET_VAL ? "valid" : dataset_part_names[part]);
        scratch_folder_write(state, name, text->str, text->len);
    }
    return scratch_folder_path(state, "derm");
}

static void assert_correction_gives(struct consultant *consultant, const char *id, const char *text,
                                    int diagnosis)
{
    g_autoptr(GArray) queries = consultant_queries();
    g_auto(Chain) corrections = {0};
    assert_true(consultant_recall(consultant, id, queries, NULL));
    assert_true(consultant_parse(consultant, text, &corrections, NULL));
    g_auto(Chain) chain =
        consultant_answer(consultant, &g_array_index(queries, struct query, 0), &corrections);
    int8_t said[LEXICON_MAX_CONCEPTS];
    chain_findings(&chain, consultant_lexicon(consultant), said);
    assert_int_equal(said[corrections.statements[0].term], corrections.statements[0].present);
    assert_int_equal(chain.diagnosis, diagnosis);
}

static void images_lead_to_chains_that_can_be_corrected(void **state)
{
    const char *backbone = scratch_folder_path(state, "backbone"),
               *folder = scratch_folder_path(state, "out");
    miniature_write(MINIATURE_RESNET, backbone, 1);
    g_autofree char *pairs = g_strconcat("vision=", backbone, NULL);
    g_autoptr(Outcome) outcome =
        run(write_derm7pt(state), pairs, scratch_folder_path(state, "cache"));
    const struct cases *cases = outcome->casebook->cases;
    assert_int_equal(cases->lexicon->count, 28);
    assert_true(measured(outcome, "nerd", "predicted", "concept_accuracy") > 0.95);
    for (const char *const *method =
             (const char *const[]){"nerd", "wise", "black_box", "cbm_sequential", "cbm_joint",
                                   "logic_sequential", "logic_joint", NULL};
         *method; method++)
        assert_true(measured(outcome, *method, "predicted", "accuracy") > 0.9);

    assert_true(outcome_write(outcome, folder, "", NULL));
    g_autoptr(Consultant) consultant = consultant_open(folder, 1, NULL);
    assert_answers_as_recorded(consultant, cases->entries[0].image, outcome->casebook,
                               CHAIN_PREDICTED);
    size_t melanoma = 0;
    while (cases->entries[melanoma].label != 1)
        melanoma++;
    assert_correction_gives(consultant, cases->entries[melanoma].id, "blue_whitish_veil=present",
                            1);
    assert_correction_gives(consultant, cases->entries[melanoma].id, "blue_whitish_veil=absent", 0);
}

static void a_damaged_derm7pt_is_refused(void **state)
{
    static const char *const faults[][3] = {
        {"test_indexes.csv", "indexes\n90\n", "test_indexes.csv:2: indexes: '90' is no row"},
        {"test_indexes.csv", "indexes\n0\n", "row 0 is already in the part 'train'"},
        {"test_indexes.csv", "rows\n4\n", "indexes"},
    };
    const char *data = write_derm7pt(state);
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        g_autofree char *name = g_strconcat("derm/release_v0/meta/", faults[i][0], NULL);
        scratch_folder_write(state, name, faults[i][1], strlen(faults[i][1]));
        GError *error = NULL;
        assert_null(attempt(data, "vision=none", NULL, &error));
        assert_error_says(&error, faults[i][2]);
    }
}

static void a_patient_stays_in_one_part(void **state)
{
    g_autoptr(GString) text = g_string_new("patient,sign,label\n");
    for (int row = 0; row < 120; row++)
        g_string_append_printf(text, "p%d,%d,%s\n", row / 3, row % 2, row / 3 % 4 ? "well" : "ill");
    g_autoptr(Outcome) outcome =
        run(scratch_folder_write(state, "t.csv", text->str, text->len), "", NULL);
    const struct cases *cases = outcome->casebook->cases;
    for (size_t i = 0; i < cases->count; i++)
        assert_int_equal(cases->entries[i].split, cases->entries[i - i % 3].split);
    assert_int_equal(outcome->labelled[DATASET_VAL]->len, 12);
    assert_int_equal(outcome->labelled[DATASET_TEST]->len, 24);
    assert_string_equal(cases->lexicon->classes[cases->lexicon->positive], "ill");
}

static void real_derm7pt_is_explained_by_short_true_chains(G_GNUC_UNUSED void **state)
{
    g_autofree char *data = real_data_or_skip("derm7pt");
    g_autoptr(Outcome) outcome = run(data, "vision=none", NULL);
    assert_int_equal(outcome->labelled[DATASET_TRAIN]->len, 413);
    assert_int_equal(outcome->labelled[DATASET_TEST]->len, 395);
    assert_true(measured(outcome, "nerd", "truth", "accuracy") >= 0.84);
    assert_true(measured(outcome, "nerd", "truth", "f1") >= 0.74);
    assert_true(measured(outcome, "nerd", "truth", "concepts") <= 4);
    assert_float_equal(measured(outcome, "nerd", "truth", "concept_accuracy"), 1, 0);
}

static void real_skincon_loses_nothing_to_a_linear_model(G_GNUC_UNUSED void **state)
{
    g_autofree char *data = real_data_or_skip("f17k-skincon");
    g_autoptr(Outcome) outcome = run(data, "vision=none", NULL);
    assert_int_equal(outcome->casebook->cases->count, 3230);
    assert_int_equal(outcome->casebook->cases->lexicon->count, 32);
    assert_true(measured(outcome, "nerd", "truth", "f1") >=
                measured(outcome, "all_concepts", "truth", "f1"));
    assert_true(measured(outcome, "nerd", "truth", "concepts") <= 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_folder_test(gates_find_what_no_linear_model_can),
        scratch_folder_test(test_labels_change_no_chain_and_no_prediction),
        scratch_folder_test(correcting_every_case_ends_at_the_true_concepts),
        scratch_folder_test(rows_without_concepts_neither_teach_nor_test_the_rules),
        scratch_folder_test(exact_rules_outvote_the_image_once_all_is_checked),
        scratch_folder_test(a_checked_chain_goes_on_until_no_doubt_can_overturn_it),
        scratch_folder_test(the_folder_reads_back_and_answers_for_new_rows),
        scratch_folder_test(a_damaged_explainer_is_refused_or_harmless),
        scratch_folder_test(images_lead_to_chains_that_can_be_corrected),
        scratch_folder_test(a_damaged_derm7pt_is_refused),
        scratch_folder_test(a_patient_stays_in_one_part),
        cmocka_unit_test(real_derm7pt_is_explained_by_short_true_chains),
        cmocka_unit_test(real_skincon_loses_nothing_to_a_linear_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
