/* The C library, on the stored model and rendered images. */
#include <glob.h>
#include <locale.h>
#include <string.h>

#include "library/groundwork.h"
#include "tests/support/scratch_folder.h"
#include "workers/data/dataset.h"

enum { SCENES = 40, WIDTH = 192, HEIGHT = 128, STRIDE = 3 * WIDTH };

static struct groundwork_model *model;
static struct groundwork_scene *scenes[SCENES];
static uint8_t pixels[HEIGHT * STRIDE]; /* of the last scene */

static int perceive_scenes(void **state G_GNUC_UNUSED)
{
    glob_t found;
    assert_int_equal(glob("tests/stored/format1/run/models/*", 0, NULL, &found), 0);
    assert_non_null(model = groundwork_model_open(found.gl_pathv[0], 1, NULL));
    globfree(&found);
    g_autoptr(Dataset) dataset = dataset_open("rendered:40:3", NULL);
    for (size_t i = 0; i < SCENES; i++) {
        assert_true(dataset_read(dataset, i, WIDTH, HEIGHT, pixels, NULL));
        scenes[i] = groundwork_perceive_pixels(model, pixels, WIDTH, HEIGHT, STRIDE, NULL);
        assert_non_null(scenes[i]);
    }
    return 0;
}

/* The model goes first, as scenes must outlast it. */
static int free_scenes(void **state G_GNUC_UNUSED)
{
    groundwork_model_free(model);
    for (size_t i = 0; i < SCENES; i++) {
        groundwork_text_free(groundwork_scene_json(scenes[i]));
        groundwork_scene_free(scenes[i]);
    }
    return 0;
}

static uint64_t objects_coloured(const struct groundwork_scene *scene, const char *colour)
{
    int count;
    uint64_t objects = 0;
    groundwork_scene_objects(scene, &count);
    for (int i = 0; i < count; i++) {
        struct groundwork_value value;
        assert_true(groundwork_scene_value(scene, i, "color", &value, NULL));
        objects |= (uint64_t)g_str_equal(value.name, colour) << i;
    }
    return objects;
}

static struct groundwork_verdict verdict_on(const struct groundwork_rule *rule, size_t scene)
{
    struct groundwork_verdict verdict;
    assert_true(groundwork_rule_apply(rule, scenes[scene], &verdict, NULL));
    return verdict;
}

static void label_by_colour(struct groundwork_example *examples, const char *colour)
{
    for (size_t i = 0; i < SCENES; i++)
        examples[i] = (struct groundwork_example){scenes[i], objects_coloured(scenes[i], colour)};
}

static void assert_refused(bool done, struct groundwork_error **error, const char *text)
{
    assert_false(done);
    assert_non_null(*error);
    if (!strstr((*error)->message, text))
        fail_msg("'%s' lacks '%s'", (*error)->message, text);
    assert_int_equal((*error)->status, GROUNDWORK_BAD_INPUT);
    g_clear_pointer(error, groundwork_error_free);
}

static void a_file_and_padded_rows_give_the_same_scene(void **state)
{
    const char *path = scratch_folder_path(state, "scene.png");
    assert_true(image_save(path, (struct image_size){WIDTH, HEIGHT}, pixels, NULL));
    enum { PADDED = STRIDE + 5 };
    g_autofree uint8_t *padded = g_malloc0((HEIGHT - 1) * PADDED + STRIDE);
    for (size_t y = 0; y < HEIGHT; y++)
        memcpy(padded + y * PADDED, pixels + y * STRIDE, STRIDE);
    struct groundwork_scene *others[] = {
        groundwork_perceive_file(model, path, NULL),
        groundwork_perceive_pixels(model, padded, WIDTH, HEIGHT, PADDED, NULL)};
    char *expected = groundwork_scene_json(scenes[SCENES - 1]);
    assert_non_null(strstr(expected, "\"presence\""));
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        char *json = groundwork_scene_json(others[i]);
        assert_string_equal(strstr(json, "\"objects\""), strstr(expected, "\"objects\""));
        groundwork_text_free(json);
        groundwork_scene_free(others[i]);
    }
    groundwork_text_free(expected);
}

static void a_typed_rule_points_at_its_objects(void **state G_GNUC_UNUSED)
{
    struct groundwork_rule *rule = groundwork_rule_parse(model, "exists green", NULL);
    size_t positives = 0;
    for (size_t i = 0; i < SCENES; i++) {
        struct groundwork_verdict verdict = verdict_on(rule, i);
        assert_int_equal(verdict.holds, objects_coloured(scenes[i], "green") != 0);
        if (verdict.holds)
            assert_int_equal(verdict.objects, objects_coloured(scenes[i], "green"));
        positives += verdict.holds;
    }
    assert_in_range(positives, 5, SCENES - 5);
    groundwork_rule_free(rule);
}

static void each_reasoner_learns_a_rule_that_survives_saving(void **state)
{
    struct groundwork_example examples[SCENES];
    label_by_colour(examples, "green");
    const char *path = scratch_folder_path(state, "rule.json");
    for (const char *const *name = (const char *const[]){"ilp", "tree", "bayes", "nscl", NULL};
         *name; name++) {
        struct groundwork_rule *rule =
            groundwork_rule_learn(examples, SCENES, *name, NULL, 1, NULL);
        assert_non_null(rule);
        assert_true(groundwork_rule_save(rule, path, NULL));
        struct groundwork_rule *loaded = groundwork_rule_load(path, NULL);
        size_t right = 0;
        for (size_t i = 0; i < SCENES; i++) {
            right += verdict_on(rule, i).holds == examples[i].label;
            assert_float_equal(verdict_on(rule, i).probability, verdict_on(loaded, i).probability,
                               1e-5);
        }
        assert_in_range(right, SCENES - 4, SCENES);
        char *prolog = groundwork_rule_prolog(loaded);
        assert_non_null(strstr(prolog, "green"));
        groundwork_text_free(prolog);
        groundwork_rule_free(rule);
        groundwork_rule_free(loaded);
    }
}

static void bad_files_and_images_are_errors(void **state)
{
    struct groundwork_error *error = NULL;
    const char *junk = scratch_folder_write(state, "junk.png", "junk", 4);
    assert_refused(groundwork_model_open(junk, 1, &error), &error, "junk.png");
    assert_refused(groundwork_model_open(junk, -1, &error), &error, "threads");
    assert_null(groundwork_model_open(junk, 1, NULL));
    assert_refused(groundwork_perceive_file(model, junk, &error), &error, "junk.png");
    assert_refused(groundwork_rule_load(junk, &error), &error, "junk.png");
    assert_refused(groundwork_perceive_pixels(model, pixels, 0, 1, 3, &error), &error, "0x1");
    assert_refused(groundwork_perceive_pixels(model, pixels, 2, 1, 5, &error), &error, "5 bytes");
    assert_refused(groundwork_perceive_pixels(model, pixels, 1, 1 << 30, 3, &error), &error, "");
    assert_ptr_equal(uselocale((locale_t)0), LC_GLOBAL_LOCALE);
}

static void bad_questions_and_lessons_are_errors(void **state G_GNUC_UNUSED)
{
    struct groundwork_error *error = NULL;
    struct groundwork_value value;
    assert_refused(groundwork_scene_value(scenes[0], 0, "colour", &value, &error), &error,
                   "did you mean 'color'");
    assert_refused(groundwork_scene_value(scenes[0], 64, "color", &value, &error), &error, "64");
    assert_refused(groundwork_scene_value(scenes[0], -1, "color", &value, &error), &error,
                   "of an object");
    assert_refused(groundwork_rule_parse(model, "exists spere", &error), &error, "column 8");

    struct groundwork_example examples[SCENES];
    label_by_colour(examples, "green");
    const char *const settings[] = {"zebra=1", NULL};
    assert_refused(groundwork_rule_learn(examples, 0, NULL, NULL, 0, &error), &error, "0 and 0");
    assert_refused(groundwork_rule_learn(examples, SCENES, "tre", NULL, 0, &error), &error, "tree");
    assert_refused(groundwork_rule_learn(examples, SCENES, "external", NULL, 0, &error), &error,
                   "starts no programs");
    assert_refused(groundwork_rule_learn(examples, SCENES, NULL, settings, 0, &error), &error,
                   "zebra");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_folder_test(a_file_and_padded_rows_give_the_same_scene),
        cmocka_unit_test(a_typed_rule_points_at_its_objects),
        scratch_folder_test(each_reasoner_learns_a_rule_that_survives_saving),
        scratch_folder_test(bad_files_and_images_are_errors),
        cmocka_unit_test(bad_questions_and_lessons_are_errors),
    };
    return cmocka_run_group_tests(tests, perceive_scenes, free_scenes);
}
