/* The rule search: what it recovers, from clean, noisy and real facts. */
#include "tests/support/check.h"
#include "tests/support/scenes.h"
#include "tests/support/theories.h"
#include "workers/data/dataset.h"
#include "workers/reasoners/search/catalogue.h"
#include "workers/reasoners/search/draft.h"

static void assert_recovers(const char *rule, const struct facts *seen, const bool *labels)
{
    GError *error = NULL;
    g_autoptr(Theory) theory =
        theory_learn("ilp", (struct examples){seen, labels}, NULL, 1, 1, &error);
    assert_no_error(error);
    g_autofree char *learned = theory_write(theory, THEORY_RULE);
    if (theory_f1_against(theory, rule) < 1)
        fail_msg("learned '%s' in place of '%s'", learned, rule);
}

static void recovers_the_table_from_noisy_facts(void **state G_GNUC_UNUSED)
{
    g_autoptr(Schema) schema = scenes_schema();
    for (const char *const *rule = scenes_table_rules; *rule; rule++) {
        g_autofree bool *few_labels = NULL, *labels = NULL;
        g_autoptr(Facts) few = scenes_for_rule(schema, *rule, 500, 1, &few_labels);
        g_autoptr(Facts) perceived = scenes_perceived(few, 0.03f, 1);
        assert_recovers(*rule, few, few_labels);
        assert_recovers(*rule, perceived, few_labels);
        g_autoptr(Facts) many = scenes_for_rule(schema, *rule, 2000, 2, &labels);
        g_autoptr(Facts) flipped = scenes_flipped(many, 0.1f, 2);
        assert_recovers(*rule, flipped, labels);
    }
}

static void recovers_each_form_despite_wrong_labels(void **state G_GNUC_UNUSED)
{
    static const char *const rules[] = {
        "at least 3 metal",
        "between 2 and 4 small",
        "no red and exists large cube",
        "exists red sphere not left of cube",
        "exists red and no blue or exists blue and no red",
        "exists large metal red cube or exists small cyan sphere or at least 3 gray",
    };
    g_autoptr(Schema) schema = scenes_schema();
    struct rng rng = rng_keyed(3, 0, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        g_autofree bool *labels = NULL;
        g_autoptr(Facts) facts = scenes_for_rule(schema, rules[i], 2000, 3, &labels);
        for (size_t scene = 0; scene < facts->scene_count; scene++)
            labels[scene] ^= rng_uniform(&rng) < 0.03f;
        assert_recovers(rules[i], facts, labels);
    }
}

static struct schema *richer_schema(void)
{
    struct schema *schema = scenes_schema();
    schema_add_concept(schema, "area", CONCEPT_NUMERIC, CONCEPT_OF_OBJECT, NULL);
    schema_add_concept(schema, "age", CONCEPT_NUMERIC, CONCEPT_OF_IMAGE, NULL);
    schema_add_concept(schema, "site", CONCEPT_CATEGORICAL, CONCEPT_OF_IMAGE,
                       (const char *[]){"back", "face", "hand", NULL});
    return schema;
}

static void finds_thresholds_and_concepts_of_the_image(void **state G_GNUC_UNUSED)
{
    const char *rule = "exists cube area>=1.3 and site!=face and age<0.7";
    g_autoptr(Schema) schema = richer_schema();
    g_autofree bool *labels = NULL;
    g_autoptr(Facts) facts = scenes_for_rule(schema, rule, 2000, 4, &labels);
    g_autoptr(Theory) theory =
        theory_learn("ilp", (struct examples){facts, labels}, NULL, 1, 1, NULL);
    assert_true(theory_f1_on(theory, facts, labels) == 1);
    assert_true(theory_f1_against(theory, rule) > 0.99);
}

/* The planes and the rule language are two evaluators, written apart. */
static void planes_agree_with_the_rule_evaluator(void **state G_GNUC_UNUSED)
{
    g_autoptr(Schema) schema = richer_schema();
    g_autofree bool *labels = NULL;
    g_autoptr(Facts) truth = scenes_for_rule(schema, "exists red", 150, 5, &labels);
    g_autoptr(Facts) facts = scenes_perceived(truth, 0.1f, 5);
    g_autoptr(Vocabulary) vocabulary = vocabulary_create((struct examples){facts, labels});
    g_autoptr(Gap) gap = gap_create(vocabulary);
    g_autoptr(Catalogue) catalogue =
        catalogue_create(vocabulary, gap, false, &(struct reasoner_options){0});
    const struct planes *planes = vocabulary->planes;
    g_autofree float *members = g_new(float, planes->plane_words *WORD);
    struct rng rng = rng_keyed(5, 0, 0);
    for (unsigned i = 0; i < catalogue->entries->len; i++) {
        struct literal literal = {catalogue_entry(catalogue, i)->description, 1, RULE_UNBOUNDED};
        if (!description_of_image(vocabulary, &literal.description) && i % 4) {
            literal.low = (int)rng_below(&rng, 3);
            literal.high = literal.low + (int)rng_below(&rng, 3);
        }
        struct draft draft = {1, {{1, {literal}}}};
        g_autoptr(Rule) rule = draft_to_rule(vocabulary, &draft);
        uint64_t covered[3];
        float chances[3 * WORD];
        draft_cover(vocabulary, &draft, -1, covered);
        description_chances(vocabulary, &literal.description, members);
        planes_count_chances(planes, members, literal.low, literal.high, chances);
        for (size_t place = 0; place < planes->scenes; place++) {
            size_t scene = planes->order[place];
            assert_int_equal(covered[place / WORD] >> place % WORD & 1,
                             rule_holds(rule, facts, scene));
            /* The planes leave out objects that are almost surely absent. */
            assert_true(fabsf(chances[place] - rule_probability(rule, facts, scene)) < 0.03f);
        }
    }
}

static void recovers_the_papers_rules_from_real_annotations(void **state G_GNUC_UNUSED)
{
    enum { PAPER_RULES = 5, SEEDS = 3, ENOUGH_POSITIVES = 30 };
    g_autofree char *path = real_data_or_skip("clevr-scenes");
    GError *error = NULL;
    g_autoptr(Dataset) dataset = dataset_open(path, &error);
    assert_no_error(error);
    const struct facts *truth = dataset_truth(dataset);
    g_autofree bool *labels = g_new(bool, truth->scene_count);
    for (int i = 0; i < PAPER_RULES; i++) {
        g_autoptr(Rule) rule = rule_parse(truth->schema, scenes_table_rules[i], NULL);
        int positives = 0;
        for (size_t scene = 0; scene < truth->scene_count; scene++)
            positives += labels[scene] = rule_holds(rule, truth, scene);
        assert_true(positives >= ENOUGH_POSITIVES);
        for (int seed = 1; seed <= SEEDS; seed++) {
            g_autoptr(Facts) flipped = scenes_flipped(truth, 0.1f, seed);
            assert_recovers(scenes_table_rules[i], flipped, labels);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(recovers_the_table_from_noisy_facts),
        cmocka_unit_test(recovers_each_form_despite_wrong_labels),
        cmocka_unit_test(finds_thresholds_and_concepts_of_the_image),
        cmocka_unit_test(planes_agree_with_the_rule_evaluator),
        cmocka_unit_test(recovers_the_papers_rules_from_real_annotations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
