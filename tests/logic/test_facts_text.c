/* Scenes as JSON Lines and CSV, and back from JSON Lines. */
#include <glib/gstdio.h>
#include <string.h>

#include "logic/facts_recast.h"
#include "logic/facts_text.h"
#include "tests/support/check.h"
#include "tests/support/scenes.h"
#include "tests/support/scratch_file.h"

#define SCENE(object) "\n{\"image\":\"a\",\"objects\":[" object "]}"

static struct schema *small_schema(void)
{
    struct schema *schema = schema_create();
    schema_add_concept(schema, "kind", CONCEPT_CATEGORICAL, CONCEPT_OF_OBJECT,
                       (const char *[]){"plain", "=SUM(A1,\"b\")", "odd", NULL});
    schema_add_concept(schema, "x", CONCEPT_NUMERIC, CONCEPT_OF_IMAGE, NULL);
    return schema;
}

static struct facts *read_text(const char *text, const struct schema *schema, GError **error)
{
    g_autofree char *path = scratch_file(text);
    struct facts *facts = facts_text_read(path, schema, NULL, 3, NULL, error);
    g_unlink(path);
    return facts;
}

static char *write_text(const struct facts *facts, struct facts_style style, int pixels)
{
    GString *out = g_string_new(NULL);
    facts_text_begin(out, style, facts->schema);
    for (size_t scene = 0; scene < facts->scene_count; scene++)
        facts_text_append(out, style, facts, scene,
                          (struct facts_origin){"-a,\"b\".png", pixels, pixels, scene});
    return g_string_free(out, false);
}

static void writes_the_documented_forms(void **state G_GNUC_UNUSED)
{
    g_autoptr(Schema) schema = small_schema();
    g_autoptr(Facts) facts = facts_create(schema);
    facts_add_scene(facts, 2);
    memcpy(facts->objects, (float[]){0.9f, 0.5f, 0.255f, 0.25f, 0.75f, 0}, 6 * sizeof(float));
    facts_add_scene(facts, 0);
    memcpy(facts->images, (float[]){-1.5f, NAN}, 2 * sizeof(float));
    g_autofree char *jsonl = write_text(facts, (struct facts_style){FACTS_JSONL, false}, 100);
    assert_string_equal(
        jsonl, "{\"image\":\"-a,\\\"b\\\".png\",\"objects\":[{\"presence\":0.9,\"x\":50,\"y\":25.5,"
               "\"kind\":\"=SUM(A1,\\\"b\\\")\",\"probabilities\":{\"kind\":{\"plain\":0.25,"
               "\"=SUM(A1,\\\"b\\\")\":0.75,\"odd\":0}}}],"
               "\"concepts\":{\"concept.x\":-1.5,\"probabilities\":{}}}\n"
               "{\"image\":\"-a,\\\"b\\\".png\",\"objects\":[],"
               "\"concepts\":{\"concept.x\":null,\"probabilities\":{}}}\n");
    g_autofree char *csv = write_text(facts, (struct facts_style){FACTS_CSV, false}, 100);
    assert_string_equal(csv,
                        "image,object,presence,x,y,kind,kind.probability,concept.x\n"
                        "\"'-a,\"\"b\"\".png\",0,0.9,50,25.5,\"'=SUM(A1,\"\"b\"\")\",0.75,-1.5\n"
                        "\"'-a,\"\"b\"\".png\",,,,,,,\n");
}

static void json_lines_read_back(void **state G_GNUC_UNUSED)
{
    g_autoptr(Schema) schema = scenes_schema();
    g_autofree bool *labels = NULL;
    g_autoptr(Facts) truth = scenes_for_rule(schema, "exists red", 50, 1, &labels);
    g_autoptr(Facts) facts = scenes_perceived(truth, 0.1f, 1);
    struct facts_style style = {FACTS_JSONL, true};
    g_autofree char *text = write_text(facts, style, 1);
    g_autoptr(Facts) again = read_text(text, schema, NULL);
    assert_int_equal(again->object_count, facts->object_count);
    for (size_t i = 0; i < facts->object_count * schema->object_width; i++) {
        size_t column = i % schema->object_width;
        bool pixel = column == OBJECT_X || column == OBJECT_Y;
        assert_float_equal(again->objects[i], facts->objects[i], pixel ? 0.051f : 1e-4f);
    }
    g_autoptr(Facts) guessed = read_text(text, NULL, NULL);
    g_autoptr(Rule) rule = rule_parse(schema, "exactly 1 red cube", NULL);
    g_autoptr(Rule) same = rule_parse(guessed->schema, "exactly 1 red cube", NULL);
    for (size_t scene = 0; scene < facts->scene_count; scene++)
        assert_int_equal(rule_holds(same, guessed, scene), rule_holds(rule, facts, scene));
}

static void reads_what_people_save(void **state G_GNUC_UNUSED)
{
    g_autoptr(Schema) schema = small_schema();
    g_autoptr(Facts) facts = read_text(
        "\xef\xbb\xbf{\"Image\":\"a\",\"objects\":[{\"KIND\":\"Odd\",\"box\":[1]},{\"kind\":null},"
        "{\"probabilities\":{\"kind\":{\"plain\":0.8}}},"
        "{\"kind\":\"odd\",\"probabilities\":{\"kind\":{\"plain\":0.5,\"odd\":0.5}}}]}\r\n\r\n"
        "{\"image\":\"b\",\"concepts\":{\"concept.x\":3}}",
        schema, NULL);
    assert_int_equal(facts->scene_count, 2);
    static const int values[] = {2, -1, 0, 2};
    for (int i = 0; i < 4; i++)
        assert_int_equal(facts_value(schema->concepts, facts_object(facts, 0, i)), values[i]);
    assert_float_equal(facts_object(facts, 0, 2)[schema->concepts[0].column + 1], 0.1f, 1e-6f);
    assert_true(isnan(facts->images[0]) && facts->images[1] == 3);
}

static void bad_lines_name_place_and_cause(void **state G_GNUC_UNUSED)
{
    static const char *const cases[][2] = {
        {SCENE("{\"kind\":\"plian\"}"), ":2: object 1: unknown kind 'plian'; did you mean"},
        {SCENE("{\"presence\":97}"), "a probability is from 0 to 1"},
        {SCENE("{\"x\":\"left\"}"), "'x' must be a number"},
        {SCENE("{\"kind\":\"odd\",\"probabilities\":{\"kind\":{\"plain\":1}}}"), "favour 'plain'"},
        {SCENE("{\"probabilities\":{\"kind\":{\"plain\":1,\"odd\":1}}}"), "add up to 2"},
        {SCENE("{\"probabilities\":{\"kind\":[1,0,0]}}"), "must map values to numbers"},
        {SCENE("{\"sort\":\"odd\"}"), "no line gives 'kind'"},
        {SCENE("7"), "expected a JSON object"},
        {"{\"image\":\"a\",\"objects\":[", ":1: column 24"},
        {"{\"image\":\"a\"}", "expected a list 'objects'"},
        {"[1]", "'image' is a path"},
        {"\n", "holds no scenes"},
    };
    g_autoptr(Schema) schema = small_schema();
    GError *error = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_null(read_text(cases[i][0], schema, &error));
        assert_error_says(&error, cases[i][1]);
    }
    g_autoptr(GString) crowd = g_string_new("{\"image\":\"a\",\"objects\":[{}");
    for (int i = 0; i < FACTS_MAX_OBJECTS; i++)
        g_string_append(crowd, ",{}");
    assert_null(read_text(g_string_append(crowd, "]}")->str, NULL, &error));
    assert_error_says(&error, "65 objects; the limit is 64");
}

/* Many passages, so several rounds of the threads. Scene i has the number i. */
static GString *long_file(int scenes)
{
    GString *text = g_string_new(NULL);
    for (int i = 0; i < scenes; i++)
        g_string_append_printf(
            text,
            "{\"image\":\"%0*d\",\"concepts\":{\"n\":%d},\"objects\":[{"
            "\"probabilities\":{\"kind\":{\"plain\":0.75}}},{\"kind\":\"odd\"}]}\n",
            i % 2000, i, i);
    return text;
}

static void a_long_file_keeps_its_order_and_its_late_words(void **state G_GNUC_UNUSED)
{
    enum { SCENES = 8000 };
    g_autoptr(GString) text = long_file(SCENES);
    for (int late = 0; late < 2; late++) {
        if (late)
            g_string_append(text, "{\"image\":\"z\",\"objects\":[{\"kind\":\"rare\",\"age\":3}]}");
        g_autoptr(Facts) facts = read_text(text->str, NULL, NULL);
        const struct schema *schema = facts->schema;
        assert_int_equal(facts->scene_count, SCENES + late);
        assert_int_equal(schema_find(schema, "age") >= 0, late);
        int kind = schema->concepts[schema_find(schema, "kind")].column;
        for (size_t i = 0; i < SCENES; i++) {
            assert_int_equal(*facts_image(facts, i), i);
            /* What "plain" leaves over is shared by the other values of the whole file. */
            assert_true(facts_object(facts, i, 0)[kind + 1] == (late ? 0.125f : 0.25f));
        }
    }
}

static void a_long_file_names_its_first_bad_line(void **state G_GNUC_UNUSED)
{
    g_autoptr(GString) half = long_file(4000);
    g_autofree char *text = g_strjoin("{\"image\":7}\n", half->str, half->str, "", NULL);
    GError *error = NULL;
    assert_null(read_text(text, NULL, &error));
    assert_error_says(&error, ":4001: expected a JSON object whose 'image'");
    g_autofree char *endless = g_strnfill(17 << 20, ' ');
    assert_null(read_text(g_string_append(half, endless)->str, NULL, &error));
    assert_error_says(&error, ":4001: the line is longer than 16 MiB");
}

static void recasting_goes_by_name(void **state G_GNUC_UNUSED)
{
    g_autoptr(Schema) schema = small_schema();
    g_autoptr(Facts) fitting = read_text(SCENE("{\"age\":3,\"kind\":\"ODD\"}"), NULL, NULL);
    g_autoptr(Facts) foreign = read_text(SCENE("{\"kind\":\"wild\"}"), NULL, NULL);
    g_autoptr(Facts) recast = facts_recast(fitting, schema, (bool[]){true, false}, NULL);
    assert_int_equal(facts_value(schema->concepts, facts_object(recast, 0, 0)), 2);
    GError *error = NULL;
    assert_null(facts_recast(fitting, schema, (bool[]){true, true}, &error));
    assert_error_says(&error, "no concept 'x'");
    assert_null(facts_recast(foreign, schema, (bool[]){true, false}, &error));
    assert_error_says(&error, "unknown kind 'wild'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(writes_the_documented_forms),
        cmocka_unit_test(json_lines_read_back),
        cmocka_unit_test(reads_what_people_save),
        cmocka_unit_test(bad_lines_name_place_and_cause),
        cmocka_unit_test(a_long_file_keeps_its_order_and_its_late_words),
        cmocka_unit_test(a_long_file_names_its_first_bad_line),
        cmocka_unit_test(recasting_goes_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
