/* Job files and their grids, against a small vocabulary of the test's own. */
#include "tests/support/check.h"

#include "base/tree.h"
#include "coordinator/grid.h"

static const struct setting axes[] = {
    {"seeds", SETTING_INT, 0, "[1]", .high = 1e6}, {"rules", SETTING_TEXT, 0, "", .help = ""}, {0}};
static const struct setting model[] = {{"slots", SETTING_INT, 0, "10", .high = 64},
                                       {"data", SETTING_TEXT, 0, "none", .help = ""},
                                       {0}};
static const struct setting fixed[] = {{"ranks", SETTING_INT, 0, "1", .high = 8}, {0}};
static const struct job_section sections[] = {{"grid", false, JOB_AXES, axes},
                                              {"model", true, JOB_SWEPT, model},
                                              {"run", false, JOB_FIXED, fixed},
                                              {0}};
static const struct job_vocabulary vocabulary = {
    sections, "rules", (const char *const[]){"model.data", NULL}, "^none$"};

static bool note_point(void *out, const json_t *point, const json_t **culprit, GError **error)
{
    const json_t *rule = json_object_get(point, "rules"),
                 *settings = json_object_get(point, "model");
    if (strcmp(tree_text(rule, "text"), "bad") == 0) {
        *culprit = rule;
        return error_input(error, "a bad rule");
    }
    g_string_append_printf(out, "%d%s%s/%d%s ", tree_int(point, "seeds"), tree_text(rule, "name"),
                           tree_text(rule, "text"), tree_int(settings, "slots"),
                           tree_text(settings, "data"));
    return true;
}

static char *expand(const char *text, char *override, GError **error)
{
    g_autoptr(Job) job = job_parse(text, strlen(text), "job.yaml", "/home",
                                   (char *[]){override, NULL}, &vocabulary, error);
    g_autoptr(GString) points = g_string_new(NULL);
    if (!job || !grid_walk(job, note_point, points, error))
        return NULL;
    return g_strchomp(g_strdup(points->str));
}

static void grids_expand_in_order(void **state G_GNUC_UNUSED)
{
    static const struct {
        char *text, *override, *points;
    } cases[] = {
        {"ranks: 2", NULL, "1/0"},
        {"seeds: [1, 2]\nmodel: {slots: [4, 8]}", NULL, "1/4 1/8 2/4 2/8"},
        {"\xef\xbb\xbfseed: 3\r\n\r\nslots: 4 # few\r\nmodel:\r\nrules:\r\n", NULL, "3/4"},
        {"seeds: [1, 2]\nmodel.slots: 4", "slots=[5,6]", "1/5 1/6 2/5 2/6"},
        {"seeds: [1, 2]\nslots: [4, 8]\nexclude: [{seed: 2, slots: 4}]", NULL, "1/4 1/8 2/8"},
        {"seeds: [1, 2]\nexclude: [{seeds: [2], slots: 10}]", NULL, "1/0"},
        {"seeds: [1, 2]\nexclude: [{seed: 2}]", "seeds=1", "1/0"},
        {"seeds: [1, 2]\nslots: 4\ninclude: [{seed: 1, slots: [5, 6]}]", NULL, "1/4 2/4 1/5 1/6"},
        {"rules: {a: X, b: Y}", NULL, "1aX/0 1bY/0"},
        {"rules: {a: X, b: Y}", "rules=[b]", "1bY/0"},
        {"rules: {a: X}", "rules.c=Z", "1aX/0 1cZ/0"},
        {"rules: [X, {b: Y}]\nexclude: [{rule: b}]", NULL, "1XX/0"},
        {"slots: 1\nscales: {small: {slots: 2}, paper: {slots: 3}}", NULL, "1/2"},
        {"slots: 1\nscales: {small: {slots: 2}, paper: {seed: 3}}", "scale=paper", "3/1"},
        {"model: {data: [none, a/../b, /c]}", NULL, "1/0none 1/0/home/b 1/0/c"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_autofree char *points = expand(cases[i].text, cases[i].override, &error);
        assert_no_error(error);
        assert_string_equal(points, cases[i].points);
    }
}

static void mistakes_are_given_their_place(void **state G_GNUC_UNUSED)
{
    static const struct {
        char *text, *override, *message;
    } cases[] = {
        {"ranks: 1\nseeeds: [1]", NULL,
         "job.yaml:2:1: unknown key 'seeeds'; did you mean 'seeds'?"},
        {"model:\n  slot: 3", NULL, "job.yaml:2:3: unknown key 'model.slot'; did you mean"},
        {"seeds: [1, x]", NULL, "job.yaml:1:12: seeds must be a whole number"},
        {"seeds: []", NULL, "job.yaml:1:8: seeds lists no value"},
        {"ranks: [1, 2]", NULL, "job.yaml:1:8: ranks takes a single value"},
        {"seeds: 1\nseeds: 2", NULL, "job.yaml:2:1: this key is given twice"},
        {"seeds: 1\nseed: 2", NULL, "job.yaml:2:1: seeds is given twice"},
        {"seeds: [1\nranks: 2", NULL, "job.yaml:2:6: did not find"},
        {"ranks: 1\nrules: {a: \xff}", NULL, "job.yaml:2:12: not UTF-8"},
        {"ranks: 1\n---\nranks: 2", NULL, "job.yaml:2:1: a second document"},
        {"model:\n\tslots: 1", NULL, "not tabs"},
        {"ranks: 1\nseeds:\xc2\xa0[1]\nslots: 2", NULL, "no-break space"},
        {"seeds: &a [*a]", NULL, "too deeply nested"},
        {"seeds: [[[[[[[[[[[[[[[[[[[[", NULL, "too deeply nested"},
        {"", NULL, "job.yaml: not a job file"},
        {"- a", NULL, "job.yaml:1:1: not a job file"},
        {"model: 3", NULL, "job.yaml:1:8: expected lines"},
        {"rules:\n  a: X\n  b: bad", NULL, "job.yaml:3:6: a bad rule"},
        {"exclude:\n- seed: 9", NULL, "job.yaml:2:3: this entry of exclude matches no point"},
        {"exclude:\n- seed: 1", NULL, "exclude leaves nothing"},
        {"include:\n- ranks: 2", NULL, "job.yaml:2:3: ranks is the same for the whole run"},
        {"scales: {paper: {sots: 3}}", NULL, "job.yaml:1:18: unknown key 'sots'"},
        {"ranks: 1", "scale=paper", "--set scale=paper: unknown scale 'paper'"},
        {"ranks: 1", "rank=2", "--set rank=2: unknown key 'rank'; did you mean 'ranks'?"},
        {"ranks: 1", "seeds", "--set seeds: expected KEY=VALUE"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        GError *error = NULL;
        assert_null(expand(cases[i].text, cases[i].override, &error));
        assert_int_equal(error_status(error), ERROR_INPUT);
        assert_error_says(&error, cases[i].message);
    }
}

static void the_resolved_job_is_the_same_job(void **state G_GNUC_UNUSED)
{
    const char *text = "seeds: [1, 2]\nrules: {a: X, b: Y}\nscales: {small: {slots: [4, 5]}}\n"
                       "exclude: [{rule: a, seed: 1}]\ninclude: [{rule: b, data: d}]";
    g_autoptr(Job) job =
        job_parse(text, strlen(text), "job.yaml", "/home", NULL, &vocabulary, NULL);
    g_autoptr(json_t) resolved = job_resolved(job);
    g_autoptr(json_t) swept = grid_swept(job);
    g_autofree char *written = json_dumps(resolved, 0);
    g_autofree char *before = expand(text, NULL, NULL), *after = expand(written, NULL, NULL);
    assert_string_equal(before, after);
    assert_string_equal(tree_text(json_object_get(swept, "model"), "slots"), "slots");
    assert_string_equal(tree_text(json_object_get(swept, "model"), "data"), "data");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(grids_expand_in_order),
        cmocka_unit_test(mistakes_are_given_their_place),
        cmocka_unit_test(the_resolved_job_is_the_same_job),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
