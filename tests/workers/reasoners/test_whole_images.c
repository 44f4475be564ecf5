/* Reasoning about concepts of the whole image, where the values that matter are rare and a weak
 * model seldom finds them the likeliest. */
#include <math.h>

#include "base/rng.h"
#include "logic/rule.h"
#include "tests/support/check.h"
#include "tests/support/theories.h"
#include "workers/reasoners/validation.h"

enum { KINDS = 6, SITES = 4, TRAIN = 1500, TEST = 4000 };

static const double kind_shares[KINDS] = {0.6, 0.17, 0.1, 0.07, 0.05, 0.01};
static const double site_shares[SITES] = {0.4, 0.3, 0.2, 0.1};

struct lesson {
    struct facts *truth, *seen;
    bool *labels;
};

static void lesson_clear(struct lesson *lesson)
{
    facts_destroy(lesson->truth);
    facts_destroy(lesson->seen);
    g_free(lesson->labels);
}

typedef struct lesson Lesson;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Lesson, lesson_clear)

static int set_up(void **state)
{
    struct schema *schema = *state = schema_create();
    schema_add_concept(schema, "kind", CONCEPT_CATEGORICAL, CONCEPT_OF_IMAGE,
                       (const char *const[]){"k0", "k1", "k2", "k3", "k4", "k5", NULL});
    schema_add_concept(schema, "site", CONCEPT_CATEGORICAL, CONCEPT_OF_IMAGE,
                       (const char *const[]){"s0", "s1", "s2", "s3", NULL});
    return 0;
}

static int tear_down(void **state)
{
    schema_unref(*state);
    return 0;
}

/* Draws a value, and its exact posterior given a signal of one and a half times the noise. */
static void draw_concept(struct rng *rng, const double *shares, int count, float *truth,
                         float *seen)
{
    int drawn = 0;
    for (double left = rng_uniform(rng); drawn < count - 1 && (left -= shares[drawn]) >= 0;)
        drawn++;
    truth[drawn] = 1;
    float sum = 0;
    for (int i = 0; i < count; i++)
        sum += seen[i] = (float)(shares[i] * exp(1.5 * (1.5 * (i == drawn) + rng_normal(rng))));
    for (int i = 0; i < count; i++)
        seen[i] /= sum;
}

static struct lesson lesson_create(const struct rule *rule, const struct schema *schema,
                                   size_t count, uint64_t seed)
{
    struct lesson lesson = {facts_create(schema), facts_create(schema), g_new(bool, count)};
    struct rng rng = rng_keyed(seed, 0, 0);
    for (size_t i = 0; i < count; i++) {
        float *truth = facts_image(lesson.truth, facts_add_scene(lesson.truth, 0));
        float *seen = facts_image(lesson.seen, facts_add_scene(lesson.seen, 0));
        draw_concept(&rng, kind_shares, KINDS, truth, seen);
        draw_concept(&rng, site_shares, SITES, truth + KINDS, seen + KINDS);
        lesson.labels[i] = rule_holds(rule, lesson.truth, i);
    }
    return lesson;
}

/* The F1 of the true rule's probability at its best threshold, which no reasoner can expect to
 * beat. */
static double ceiling_of(const struct rule *rule, const struct lesson *lesson)
{
    g_autofree float *chances = g_new(float, lesson->seen->scene_count);
    for (size_t i = 0; i < lesson->seen->scene_count; i++)
        chances[i] = rule_probability(rule, lesson->seen, i);
    double f1;
    validation_threshold(chances, lesson->labels, lesson->seen->scene_count, &f1);
    return f1;
}

static const char *const rules[] = {"kind=k2 or kind=k4", "kind=k1 and site=s1",
                                    "(kind=k1 or kind=k3) and site=s0", NULL};

static void every_reasoner_comes_near_the_best_f1(void **state)
{
    for (const char *const *text = rules; *text; text++) {
        g_autoptr(Rule) rule = rule_parse(*state, *text, NULL);
        g_auto(Lesson) train = lesson_create(rule, *state, TRAIN, 1);
        g_auto(Lesson) test = lesson_create(rule, *state, TEST, 2);
        double ceiling = ceiling_of(rule, &test);
        assert_true(ceiling < 0.7);
        for (const struct reasoner_kind *const *kind = reasoner_kinds; *kind; kind++) {
            g_autoptr(Theory) theory = theory_learn(
                (*kind)->name, (struct examples){train.seen, train.labels}, NULL, 1, 1, NULL);
            double f1 = theory_f1_on(theory, test.seen, test.labels);
            if (f1 < ceiling - 0.05)
                fail_msg("%s has F1 %.3f of %.3f on: %s", (*kind)->name, f1, ceiling, *text);
        }
    }
}

static void ilp_finds_the_rule_from_true_and_from_doubtful_facts(void **state)
{
    for (const char *const *text = rules; *text; text++) {
        g_autoptr(Rule) rule = rule_parse(*state, *text, NULL);
        g_auto(Lesson) train = lesson_create(rule, *state, TRAIN, 3);
        for (int doubtful = 0; doubtful < 2; doubtful++) {
            struct examples examples = {doubtful ? train.seen : train.truth, train.labels};
            g_autoptr(Theory) theory = theory_learn("ilp", examples, NULL, 1, 1, NULL);
            g_autofree char *learned = theory_write(theory, THEORY_RULE);
            assert_string_equal(learned, *text);
        }
    }
}

static void alternative_values_add_their_probabilities(void **state)
{
    g_autoptr(Facts) facts = facts_create(*state);
    float *row = facts_image(facts, facts_add_scene(facts, 0));
    row[0] = row[1] = row[KINDS] = 0.25f;
    g_autoptr(Rule) rule = rule_parse(*state, "kind=k0 or site=s0 or kind=k1 or kind=k0", NULL);
    assert_true(rule_probability(rule, facts, 0) == 1 - 0.5f * 0.75f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_reasoner_comes_near_the_best_f1),
        cmocka_unit_test(ilp_finds_the_rule_from_true_and_from_doubtful_facts),
        cmocka_unit_test(alternative_values_add_their_probabilities),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
