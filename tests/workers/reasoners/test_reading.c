/* The printed rule must be true as it reads, or else say what its verdicts rest on. */
#include "base/rng.h"
#include "logic/proviso.h"
#include "logic/rule.h"
#include "tests/support/check.h"
#include "tests/support/theories.h"
#include "workers/data/words.h"

enum { MOST_SCENES = 400 };

static const char *const writers[] = {"ilp", "nscl", "tree", NULL};

static int set_up(void **state)
{
    struct schema *schema = *state = schema_create();
    schema_add_concept(schema, "colour", CONCEPT_CATEGORICAL, CONCEPT_OF_IMAGE,
                       (const char *const[]){"blue", "red", NULL});
    schema_add_concept(schema, "pattern", CONCEPT_CATEGORICAL, CONCEPT_OF_IMAGE,
                       (const char *const[]){"plain", "striped", NULL});
    return 0;
}

static int tear_down(void **state)
{
    schema_unref(*state);
    return 0;
}

/* Of red and of striped, for images that are blue and plain, red and plain, blue and striped, and
 * red and striped. Only the last are positive. */
typedef float Chances[4][2];

static struct theory *learn(const struct schema *schema, const char *reasoner, size_t count,
                            const Chances chances, float jitter)
{
    g_autoptr(Facts) facts = facts_create(schema);
    bool labels[MOST_SCENES];
    struct rng rng = rng_keyed(1, count, 0);
    for (size_t i = 0; i < count; i++) {
        float *row = facts_image(facts, facts_add_scene(facts, 0));
        for (size_t k = 0; k < 2; k++) {
            row[2 * k + 1] = chances[i % 4][k] + jitter * (float)rng_uniform(&rng);
            row[2 * k] = 1 - row[2 * k + 1];
        }
        labels[i] = i % 4 == 3;
    }
    struct theory *theory =
        theory_learn(reasoner, (struct examples){facts, labels}, NULL, 1, 1, NULL);
    if (theory_f1_on(theory, facts, labels) < 1)
        fail_msg("%s makes mistakes on %zu scenes", reasoner, count);
    return theory;
}

static void assert_says_the_truth(const struct theory *theory)
{
    g_autofree char *summary = theory_write(theory, THEORY_SUMMARY);
    g_autoptr(Rule) rule = rule_parse(theory_schema(theory), summary, NULL);
    g_autoptr(Facts) facts = facts_create(theory_schema(theory));
    for (size_t i = 0; i < 4; i++) {
        float *row = facts_image(facts, facts_add_scene(facts, 0));
        row[i % 2] = row[2 + i / 2] = 1;
        if (!rule || rule_holds(rule, facts, i) != (i == 3))
            fail_msg("%s says: %s", theory_reasoner(theory), summary);
    }
}

static void a_trace_of_one_concept_in_another_does_not_shorten_the_rule(void **state)
{
    static const Chances leaks[] = {
        {{0.02f, 0.02f}, {0.97f, 0.02f}, {0.02f, 0.9f}, {0.97f, 0.98f}},
        {{0.1f, 0.1f}, {0.7f, 0.3f}, {0.3f, 0.7f}, {0.9f, 0.9f}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(leaks); i++) {
        for (const char *const *reasoner = writers; *reasoner; reasoner++) {
            for (size_t count = 24; count <= MOST_SCENES; count *= 4) {
                g_autoptr(Theory) theory = learn(*state, *reasoner, count, leaks[i], 0.01f);
                assert_says_the_truth(theory);
            }
        }
    }
}

static void a_dozen_true_examples_give_the_exact_rule(void **state)
{
    static const Chances certain = {{0, 0}, {1, 0}, {0, 1}, {1, 1}};
    for (const char *const *reasoner = (const char *const[]){"ilp", "nscl", NULL}; *reasoner;
         reasoner++) {
        for (size_t count = 10; count <= 15; count++) {
            g_autoptr(Theory) theory = learn(*state, *reasoner, count, certain, 0);
            assert_says_the_truth(theory);
        }
    }
}

static void assert_summaries(const struct schema *schema, const Chances chances,
                             const char *const *expected)
{
    for (size_t i = 0; writers[i]; i++) {
        g_autoptr(Theory) theory = learn(schema, writers[i], 100, chances, 0);
        g_autofree char *summary = theory_write(theory, THEORY_SUMMARY);
        assert_string_equal(summary, expected[i]);
    }
}

static void a_verdict_that_rests_on_a_far_cut_says_so(void **state)
{
    assert_summaries(*state, (const Chances){{0, 0}, {0, 0}, {0, 0.95f}, {0, 0.99f}},
                     (const char *const[]){"pattern=striped, with probability over 0.97",
                                           "pattern=striped, with probability roughly over 0.97",
                                           "pattern=striped, with probability over 0.97"});
}

static void provisos_keep_their_digits_and_leave_a_gist(void **state G_GNUC_UNUSED)
{
    assert_false(proviso_is_due(0) || proviso_is_due(0.35) || proviso_is_due(2.6));
    assert_true(proviso_is_due(0.1) && proviso_is_due(1.9));
    g_autoptr(GString) english = g_string_new("dx=mel");
    proviso_append(english, true, "probability", 0.9973);
    assert_string_equal(english->str, "dx=mel, with probability over 0.997");
    g_autofree char *gist = proviso_gist(english->str), *bare = proviso_gist("dx=mel");
    assert_string_equal(gist, "dx=mel");
    assert_string_equal(bare, "dx=mel");
}

static void assert_joined(const char *const *texts, const char *expected)
{
    g_autoptr(GPtrArray) list = g_ptr_array_new();
    for (; *texts; texts++)
        g_ptr_array_add(list, (char *)*texts);
    g_autofree char *joined = proviso_join(list);
    assert_string_equal(joined, expected);
}

static void joined_provisos_are_true_of_every_seed(void **state G_GNUC_UNUSED)
{
    const char *low = "age > 40, with probability over 0.095",
               *middle = "age > 40, with probability over 0.18",
               *high = "age > 40, with probability over 0.26",
               *rough = "age > 40, with probability roughly over 0.26";
    assert_joined(WORDS("age > 40", "age > 40"), "age > 40");
    assert_joined(WORDS(high, high), high);
    assert_joined(WORDS(middle, high, low, middle),
                  "age > 40, with probability over 0.095 to 0.26");
    assert_joined(WORDS("age > 40", high), "age > 40, with cuts that vary");
    assert_joined(WORDS(high, "age > 40"), "age > 40, with cuts that vary");
    assert_joined(WORDS(high, rough), "age > 40, with cuts that vary");
    assert_joined(WORDS("p, with an expected count over 0.81 as the test of (cube)",
                        "p, with an expected count over 0.94 as the test of (cube)"),
                  "p, with cuts that vary");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_trace_of_one_concept_in_another_does_not_shorten_the_rule),
        cmocka_unit_test(a_dozen_true_examples_give_the_exact_rule),
        cmocka_unit_test(a_verdict_that_rests_on_a_far_cut_says_so),
        cmocka_unit_test(provisos_keep_their_digits_and_leave_a_gist),
        cmocka_unit_test(joined_provisos_are_true_of_every_seed),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
