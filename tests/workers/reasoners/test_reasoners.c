/* What every reasoner promises, checked on each of them. */
#include <glib/gstdio.h>
#include <string.h>

#include "logic/facts_text.h"
#include "tests/support/check.h"
#include "tests/support/scenes.h"
#include "tests/support/scratch_file.h"
#include "tests/support/swipl.h"
#include "tests/support/theories.h"
#include "workers/reasoners/nscl/executor.h"

static const char *const learners[] = {"ilp", "tree", "bayes", "nscl", NULL};

static const char *const mixed_rule = "exactly 2 metal cube or exists blue sphere behind red";

static int set_up(void **state)
{
    *state = scenes_schema();
    return 0;
}

static int tear_down(void **state)
{
    schema_unref(*state);
    return 0;
}

static struct theory *learn_noisily(const struct schema *schema, const char *reasoner,
                                    const char *rule, const char *setting, int threads)
{
    g_autofree bool *labels = NULL;
    g_autoptr(Facts) truth = scenes_for_rule(schema, rule, 600, 1, &labels);
    g_autoptr(Facts) seen = scenes_perceived(truth, 0.02f, 1);
    g_autoptr(json_t) settings = settings_from_pairs((char *[]){(char *)setting, NULL}, NULL);
    GError *error = NULL;
    struct theory *theory =
        theory_learn(reasoner, (struct examples){seen, labels}, settings, 1, threads, &error);
    assert_no_error(error);
    return theory;
}

static struct theory *load_text(const char *text, GError **error)
{
    g_autofree char *path = scratch_file(text);
    struct theory *theory = theory_load(path, error);
    g_unlink(path);
    return theory;
}

static void the_others_learn_the_table(void **state)
{
    for (const char *const *rule = scenes_table_rules; *rule; rule++) {
        for (const char *const *name = learners + 1; *name; name++) {
            g_autoptr(Theory) theory = learn_noisily(*state, *name, *rule, "nscl_programs=1", 1);
            double f1 = theory_f1_against(theory, *rule);
            if (f1 < 0.93)
                fail_msg("%s has F1 %.3f on: %s", *name, f1, *rule);
        }
    }
}

static void flat_features_lose_which_object_has_what(void **state)
{
    for (const char *const *name = learners + 1; name < learners + 3; name++) {
        g_autoptr(Theory) bound = learn_noisily(*state, *name, "exists large red sphere", NULL, 1);
        g_autoptr(Theory) flat =
            learn_noisily(*state, *name, "exists large red sphere", "features=flat", 1);
        assert_true(theory_f1_against(flat, "exists large red sphere") <
                    theory_f1_against(bound, "exists large red sphere") - 0.2);
    }
}

static void saved_theories_judge_alike_whatever_the_threads(void **state)
{
    g_autofree bool *labels = NULL;
    g_autoptr(Facts) truth = scenes_for_rule(*state, mixed_rule, 200, 2, &labels);
    g_autoptr(Facts) seen = scenes_perceived(truth, 0.1f, 2);
    for (const char *const *name = learners; *name; name++) {
        g_autoptr(Theory) theory = learn_noisily(*state, *name, mixed_rule, NULL, 1);
        g_autoptr(Theory) threaded = learn_noisily(*state, *name, mixed_rule, NULL, 2);
        g_autofree char *saved = theory_write(theory, THEORY_SAVED);
        g_autofree char *same = theory_write(threaded, THEORY_SAVED);
        assert_string_equal(saved, same);
        g_autoptr(Theory) loaded = load_text(saved, NULL);
        for (size_t scene = 0; scene < seen->scene_count; scene++) {
            struct judgement first = theory_judge(theory, seen, scene);
            struct judgement second = theory_judge(loaded, seen, scene);
            assert_true(first.verdict == second.verdict && first.objects == second.objects &&
                        first.probability == second.probability);
        }
    }
}

static void prolog_gives_the_same_verdicts(void **state)
{
    g_autofree bool *labels = NULL;
    g_autoptr(Facts) facts = scenes_for_rule(*state, mixed_rule, 150, 3, &labels);
    struct facts_style style = {FACTS_PROLOG, false};
    for (const char *const *name = learners; name < learners + 3; name++) {
        g_autoptr(Theory) theory = learn_noisily(*state, *name, mixed_rule, NULL, 1);
        g_autofree char *clauses = theory_write(theory, THEORY_PROLOG);
        g_autoptr(GString) program = g_string_new(clauses);
        g_autoptr(GString) answers = g_string_new(NULL);
        facts_text_begin(program, style, *state);
        for (size_t scene = 0; scene < facts->scene_count; scene++) {
            facts_text_append(program, style, facts, scene, (struct facts_origin){"", 1, 1, scene});
            g_string_append_c(answers, theory_judge(theory, facts, scene).verdict ? '1' : '0');
        }
        g_autofree char *output =
            swipl_run(program->str, "forall(image(S,_), (holds(S) -> write(1) ; write(0)))");
        assert_string_equal(output, answers->str);
        assert_non_null(strchr(output, '1'));
    }
}

/* Damages each number and each string of a saved theory in turn. Loading may succeed or fail, but
 * what it returns must be safe to use. */
static void damaged_theories_are_refused_or_harmless(void **state)
{
    static const char *const damage[] = {"-1", "99999", "null", "\"x\"", "[]"};
    g_autofree bool *labels = NULL;
    g_autoptr(Facts) facts = scenes_for_rule(*state, mixed_rule, 5, 3, &labels);
    g_autoptr(GRegex) pattern = g_regex_new("(?<=\": )(-?[0-9.]+|\"[^\"]*\")", 0, 0, NULL);
    for (const char *const *name = learners; *name; name++) {
        g_autoptr(Theory) theory = learn_noisily(*state, *name, mixed_rule, NULL, 1);
        g_autofree char *saved = theory_write(theory, THEORY_SAVED);
        g_autoptr(GMatchInfo) match = NULL;
        int start, end, refused = 0;
        for (g_regex_match(pattern, saved, 0, &match);
             g_match_info_fetch_pos(match, 0, &start, &end) &&
             saved + start < strstr(saved, "\"schema\"");
             g_match_info_next(match, NULL)) {
            for (size_t i = 0; i < G_N_ELEMENTS(damage); i++) {
                g_autofree char *text =
                    g_strdup_printf("%.*s%s%s", start, saved, damage[i], saved + end);
                g_autoptr(GError) error = NULL;
                g_autoptr(Theory) loaded = load_text(text, &error);
                assert_true(loaded ? !error : error_status(error) == ERROR_INPUT);
                refused += !loaded;
                for (int form = 0; loaded && form <= THEORY_SAVED; form++) {
                    g_free(theory_write(loaded, form));
                    theory_judge(loaded, facts, form);
                }
            }
        }
        assert_true(refused > 15);
    }
    GError *error = NULL;
    assert_null(load_text("{\"format\":\"groundwork-theory\",\"version\":2}", &error));
    assert_error_says(&error, "format version 2, but this program reads version 1");
}

static void auto_prefers_a_rule_unless_it_is_worse(void **state)
{
    g_autoptr(Theory) plain = learn_noisily(*state, "auto", "exists red cube", "folds=2", 2);
    g_autofree char *summary = theory_write(plain, THEORY_SUMMARY);
    assert_string_equal(summary, "ilp: there is a red cube, with probability over 0.70");

    const char *rule = "exists large red cube or exists small blue sphere";
    g_autofree bool *labels = NULL;
    g_autoptr(Facts) facts = scenes_for_rule(*state, rule, 400, 1, &labels);
    g_autoptr(json_t) settings = json_pack("{si si}", "max_clauses", 1, "folds", 2);
    g_autoptr(Theory) other =
        theory_learn("auto", (struct examples){facts, labels}, settings, 1, 2, NULL);
    assert_string_equal(theory_reasoner(other), "tree");
}

static void nscl_gradients_match_finite_differences(void **state)
{
    g_autoptr(Rule) program = rule_parse(
        *state, "all cube are not red and exactly 1 large or exists (blue or cyan) behind metal",
        NULL);
    g_autofree bool *labels = NULL;
    g_autoptr(Facts) truth = scenes_for_rule(*state, "at most 4 objects", 1, 4, &labels);
    g_autoptr(Facts) facts = scenes_perceived(truth, 0.3f, 4);
    g_autoptr(GArray) parameters = executor_initial_parameters(program);
    double *values = &g_array_index(parameters, double, 0), largest = 0;
    g_autofree double *gradient = g_new0(double, parameters->len);
    for (unsigned i = 0; i < parameters->len; i++)
        values[i] *= 0.4;
    executor_run(program, parameters, facts, 0, true, gradient);
    for (unsigned i = 0; i < parameters->len; i++) {
        double losses[2], middle = values[i];
        for (int side = 0; side < 2; side++) {
            values[i] = middle + (side ? 0.01 : -0.01);
            losses[side] = log1p(exp(-executor_run(program, parameters, facts, 0, true, NULL)));
        }
        values[i] = middle;
        assert_true(fabs((losses[1] - losses[0]) / 0.02 - gradient[i]) < 1e-4);
        largest = i >= 2 ? MAX(largest, fabs(gradient[i])) : 0;
    }
    assert_true(largest > 1e-2);
}

/* One clause cannot say "red or brown", but a filter can learn to mean it. */
static void nscl_learns_what_a_value_stands_for(void **state)
{
    const struct schema *schema = *state;
    g_autofree bool *labels = NULL;
    g_autoptr(Facts) facts =
        scenes_for_rule(schema, "exists (red or brown) large cube", 1000, 5, &labels);
    double f1[2];
    for (int trained = 0; trained < 2; trained++) {
        g_autoptr(json_t) settings = json_pack("{si si si si}", "max_clauses", 1, "nodes", 1,
                                               "nscl_programs", 1, "nscl_steps", 300 * trained);
        g_autoptr(Theory) theory =
            theory_learn("nscl", (struct examples){facts, labels}, settings, 1, 1, NULL);
        f1[trained] = theory_f1_against(theory, "exists (red or brown) large cube");
    }
    assert_true(f1[0] < 0.8 && f1[1] > 0.98);
}

static void tiny_and_empty_scenes_are_learned_from(void **state)
{
    g_autoptr(Facts) facts = facts_create(*state);
    facts_add_scene(facts, 0);
    facts_add_scene(facts, 0);
    struct rng rng = rng_keyed(1, 0, 0);
    for (int round = 0; round < 2; round++) {
        for (const char *const *name = reasoner_names; strcmp(*name, "external") != 0; name++) {
            g_autoptr(Theory) theory = theory_learn(
                *name, (struct examples){facts, (bool[]){true, false, true}}, NULL, 1, 1, NULL);
            g_autofree char *saved = theory_write(theory, THEORY_SAVED);
            g_autoptr(Theory) loaded = load_text(saved, NULL);
            assert_true(theory_predict(loaded, facts, (bool[3]){0}, NULL));
        }
        scenes_add_random(facts, &rng);
    }
}

static void wrong_calls_are_bad_input(void **state)
{
    g_autofree bool *labels = NULL;
    g_autoptr(Facts) facts = scenes_for_rule(*state, "exists red", 1, 1, &labels);
    g_autoptr(json_t) settings = json_pack("{si}", "max_clause", 1);
    GError *error = NULL;
    assert_null(theory_learn("ilp", (struct examples){facts, labels}, NULL, 1, 1, &error));
    assert_error_says(&error, "none of the 1 training examples is negative");
    assert_false(reasoner_check("bays", NULL, &error));
    assert_error_says(&error, "did you mean 'bayes'");
    assert_false(reasoner_check("ilp", settings, &error));
    assert_error_says(&error, "did you mean 'max_clauses'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_others_learn_the_table),
        cmocka_unit_test(flat_features_lose_which_object_has_what),
        cmocka_unit_test(saved_theories_judge_alike_whatever_the_threads),
        cmocka_unit_test(prolog_gives_the_same_verdicts),
        cmocka_unit_test(damaged_theories_are_refused_or_harmless),
        cmocka_unit_test(auto_prefers_a_rule_unless_it_is_worse),
        cmocka_unit_test(nscl_gradients_match_finite_differences),
        cmocka_unit_test(nscl_learns_what_a_value_stands_for),
        cmocka_unit_test(tiny_and_empty_scenes_are_learned_from),
        cmocka_unit_test(wrong_calls_are_bad_input),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
