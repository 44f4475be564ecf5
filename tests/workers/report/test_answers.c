/* From tasks to answers: merging runs, missing seeds, the papers' figures and the three questions.
 */
#include <math.h>
#include <string.h>

#include "tests/support/check.h"
#include "workers/report/sections/answers.h"

struct fixture {
    GPtrArray *runs, *records;
    struct merged *merged;
    struct answer answer;
};

static int set_up(void **state)
{
    struct fixture *fixture = *state = g_new0(struct fixture, 1);
    fixture->runs = g_ptr_array_new_with_free_func((GDestroyNotify)run_destroy);
    return 0;
}

static void keep_answer(struct fixture *fixture, struct answer answer)
{
    g_free(fixture->answer.verdict);
    g_free(fixture->answer.sentence);
    sheet_destroy(fixture->answer.sheet);
    drawing_destroy(fixture->answer.figure);
    fixture->answer = answer;
}

static int tear_down(void **state)
{
    struct fixture *fixture = *state;
    keep_answer(fixture, (struct answer){0});
    g_clear_pointer(&fixture->records, g_ptr_array_unref);
    merged_destroy(fixture->merged);
    g_ptr_array_unref(fixture->runs);
    g_free(fixture);
    return 0;
}

static struct run *add_run(struct fixture *fixture, const char *name, int steps)
{
    struct run *run = run_create(name, "finished");
    run->about = json_pack("{s[{ss ss}]}", "data", "path", "rendered", "layout", "rendered CLEVR");
    run->job = json_pack("{si s{ss}}", "model.steps", steps, "rules", "two", "exactly 2 metal");
    g_ptr_array_add(fixture->runs, run);
    return run;
}

/* An F1 of NaN is a task that has not run, and one below 0 a task whose model failed. */
static void add_task(struct run *run, const char *level, const char *reasoner, int seed, double f1)
{
    g_autofree char *id = g_strdup_printf("%s-%s-%d", level, reasoner, seed);
    g_autofree char *line = g_strdup_printf(
        "{\"id\":\"%s\",\"kind\":\"reason\",\"parents\":[\"%s\"],\"rows\":[{\"seed\":%d,"
        "\"dataset\":\"rendered\",\"model\":\"slotvae\",\"supervision\":\"%s\",\"rule\":\"two\","
        "\"reasoner\":\"%s\",\"facts\":\"predicted\",\"train_size\":5000}]}",
        id, f1 < 0 ? "broken" : "", seed, level, reasoner);
    g_autofree char *result =
        g_strdup_printf("{\"metrics\":{\"f1\":%g,\"swapped_f1.color\":%g,\"swapped_f1.shape\":%g}}",
                        f1, f1 + 0.01, f1 + 0.04);
    if (f1 < 0) {
        run_note_task(run, "{\"id\":\"broken\",\"kind\":\"train\"}");
        run_note_failure(run, "broken", "{\"error\":\"no memory\"}", true);
    }
    assert_true(run_note_task(run, line));
    if (f1 >= 0)
        run_note_done(run, id, "{}", result);
    run_settle(run);
}

static void add_seeds(struct run *run, const char *level, const char *reasoner, double first,
                      double second)
{
    add_task(run, level, reasoner, 1, first);
    add_task(run, level, reasoner, 2, second);
}

static const GPtrArray *merge(struct fixture *fixture)
{
    g_clear_pointer(&fixture->records, g_ptr_array_unref);
    merged_destroy(fixture->merged);
    fixture->merged = merged_create(fixture->runs, NULL);
    return fixture->records = merged_records(fixture->merged, "reason");
}

static guint count_settings(struct fixture *fixture)
{
    g_autoptr(GPtrArray) settings = records_split(merge(fixture), COLUMNS_OF_SETTING);
    return settings->len;
}

static void runs_of_one_setup_are_merged_and_a_shared_seed_counts_once(void **state)
{
    struct fixture *fixture = *state;
    add_seeds(add_run(fixture, "a", 600), "1%", "ilp", 0.7, NAN);
    struct run *second = add_run(fixture, "b", 600);
    add_task(second, "1%", "ilp", 2, 0.8);
    add_task(second, "0.01", "ilp", 3, 0.9);
    assert_int_equal(count_settings(fixture), 1);
    struct estimate f1 = estimate_of(fixture->records, "f1", NULL);
    assert_int_equal(f1.count, 3);
    assert_int_equal(f1.missing, 0);
    assert_float_equal(f1.mean, 0.8, 1e-6);
    assert_float_equal(f1.deviation, 0.1, 1e-6);
}

static void runs_that_differ_are_kept_apart(void **state)
{
    struct fixture *fixture = *state;
    add_task(add_run(fixture, "a", 600), "1%", "ilp", 1, 0.7);
    add_task(add_run(fixture, "longer", 6000), "1%", "ilp", 2, 0.7);
    assert_int_equal(count_settings(fixture), 2);
    struct run *other_rule = add_run(fixture, "other rule", 600);
    json_object_set_new(json_object_get(other_rule->job, "rules"), "two", json_string("no cube"));
    add_task(other_rule, "1%", "ilp", 3, 0.7);
    assert_int_equal(count_settings(fixture), 3);
    struct run *other_task = add_run(fixture, "other task", 600);
    add_task(other_task, "1%", "ilp", 1, 0.2);
    ((struct outcome *)other_task->outcomes->pdata[0])->id = "another";
    assert_int_equal(count_settings(fixture), 4);
}

static void missing_and_failed_seeds_are_counted(void **state)
{
    struct fixture *fixture = *state;
    struct run *run = add_run(fixture, "a", 600);
    add_seeds(run, "1%", "ilp", 0.95, NAN);
    add_task(run, "1%", "ilp", 3, -1);
    struct estimate f1 = estimate_of(merge(fixture), "f1", NULL);
    assert_int_equal(f1.count, 1);
    assert_int_equal(f1.missing, 2);
    assert_int_equal(f1.failed, 1);
    assert_true(isnan(f1.deviation));
    keep_answer(fixture, answer_labels(fixture->records, fixture->records, 0.9));
    assert_true(fixture->answer.partial);
    run_note_session(run); /* a new start tries the failed task again */
    run_settle(run);
    assert_int_equal(estimate_of(fixture->records, "f1", NULL).failed, 0);
}

static void the_lowest_level_that_reaches_the_target_is_found(void **state)
{
    struct fixture *fixture = *state;
    struct run *run = add_run(fixture, "a", 600);
    add_seeds(run, "15%", "ilp", 0.97, 0.97);
    add_seeds(run, "2000", "ilp", 0.86, 0.88);
    add_seeds(run, "2000", "tree", 0.89, 0.93);
    add_seeds(run, "1%", "ilp", 0.7, 0.95);
    const GPtrArray *records = merge(fixture);
    keep_answer(fixture, answer_labels(records, records, 0.9));
    assert_string_equal(fixture->answer.verdict, "2000 labelled images");
    assert_string_equal(sheet_row(fixture->answer.sheet, 0)[2].aside, "0.910 by tree");
    keep_answer(fixture, answer_labels(records, records, 0.95));
    assert_string_equal(fixture->answer.verdict, "10500 labelled images");
    keep_answer(fixture, answer_labels(records, records, 0.98));
    assert_true(fixture->answer.open);
    assert_non_null(strstr(fixture->answer.sentence, "no further than 0.970"));
}

static void a_winner_must_lead_by_more_than_the_spread(void **state)
{
    struct fixture *fixture = *state;
    struct run *run = add_run(fixture, "a", 600);
    add_seeds(run, "1%", "ilp", 0.80, 0.90);
    add_seeds(run, "1%", "tree", 0.80, 0.82);
    keep_answer(fixture, answer_reasoner(merge(fixture)));
    assert_string_equal(fixture->answer.verdict, "None clearly");
    add_seeds(run, "1%", "bayes", 0.98, 0.99);
    keep_answer(fixture, answer_reasoner(merge(fixture)));
    assert_string_equal(fixture->answer.verdict, "bayes");
    assert_string_equal(sheet_row(fixture->answer.sheet, 0)[1].aside,
                        "0.135 over ilp, spread 0.071");
}

static void one_seed_settles_nothing(void **state)
{
    struct fixture *fixture = *state;
    struct run *run = add_run(fixture, "a", 600);
    add_task(run, "1%", "ilp", 1, 0.9);
    add_task(run, "1%", "tree", 1, 0.1);
    keep_answer(fixture, answer_reasoner(merge(fixture)));
    assert_string_equal(fixture->answer.verdict, "ilp, on one seed");
    assert_true(fixture->answer.open);
}

static void the_costliest_concept_is_named(void **state)
{
    struct fixture *fixture = *state;
    add_seeds(add_run(fixture, "a", 600), "1%", "ilp", 0.8, 0.9);
    keep_answer(fixture, answer_concept(merge(fixture)));
    assert_string_equal(fixture->answer.verdict, "shape");
    assert_non_null(strstr(fixture->answer.sentence, "0.040"));
}

static void the_paper_stands_only_beside_its_own_setting(void **state)
{
    struct fixture *fixture = *state;
    struct run *run = add_run(fixture, "a", 600);
    add_task(run, "15%", "tree", 1, 0.9);
    add_task(run, "1%", "tree", 1, 0.9);
    const struct record *theirs = merge(fixture)->pdata[0];
    assert_float_equal(papers_find(theirs, "f1").mean, 0.571, 1e-6);
    assert_null(papers_find(theirs, "recall").note);
    assert_null(papers_find(fixture->records->pdata[1], "f1").note);
    json_t *data = json_array_get(json_object_get(run->about, "data"), 0);
    json_object_update_new(data, json_pack("{ss si}", "layout", "CLEVR", "images", 220));
    assert_null(papers_find(theirs, "f1").note);
    json_object_set_new(data, "images", json_integer(85000));
    assert_non_null(papers_find(theirs, "f1").note);
    json_object_set_new(json_object_get(run->job, "rules"), "two", json_string("exactly 2 cube"));
    assert_null(papers_find(theirs, "f1").note);
}

static void an_unfinished_explanation_is_missing_from_every_method(void **state)
{
    struct fixture *fixture = *state;
    struct run *run = add_run(fixture, "a", 600);
    run_note_task(run, "{\"id\":\"1\",\"kind\":\"explain\",\"rows\":[{\"seed\":1}]}");
    run_note_task(run, "{\"id\":\"2\",\"kind\":\"explain\",\"rows\":[{\"seed\":2}]}");
    run_note_done(run, "2", "{}",
                  "{\"lines\":[{\"cells\":{\"reasoner\":\"nerd\"},\"metrics\":{\"f1\":0.5}},"
                  "{\"cells\":{\"reasoner\":\"wise\"},\"metrics\":{\"f1\":0.25}}]}");
    merge(fixture);
    g_autoptr(GPtrArray) all = merged_records(fixture->merged, "explain");
    g_autoptr(GPtrArray) wise = records_where(all, COLUMN_REASONER, "wise");
    struct estimate f1 = estimate_of(wise, "f1", NULL);
    assert_float_equal(f1.mean, 0.25, 1e-6);
    assert_int_equal(f1.missing, 1);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(runs_of_one_setup_are_merged_and_a_shared_seed_counts_once),
        TEST(runs_that_differ_are_kept_apart),
        TEST(missing_and_failed_seeds_are_counted),
        TEST(the_lowest_level_that_reaches_the_target_is_found),
        TEST(a_winner_must_lead_by_more_than_the_spread),
        TEST(one_seed_settles_nothing),
        TEST(the_costliest_concept_is_named),
        TEST(the_paper_stands_only_beside_its_own_setting),
        TEST(an_unfinished_explanation_is_missing_from_every_method),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
