/* The rule language: meaning, round trips, agreement with SWI-Prolog, and errors. */
#include <string.h>

#include "logic/facts_text.h"
#include "logic/rule_prolog.h"
#include "tests/support/check.h"
#include "tests/support/scenes.h"
#include "tests/support/swipl.h"

enum { SHAPE, COLOR, POSITION = 4, AREA, AWKWARD, DIAGNOSIS, AGE };

static int set_up(void **state)
{
    struct schema *schema = scenes_schema();
    schema_add_concept(schema, "area", CONCEPT_NUMERIC, CONCEPT_OF_OBJECT, NULL);
    schema_add_concept(schema, "it's odd", CONCEPT_CATEGORICAL, CONCEPT_OF_OBJECT,
                       (const char *[]){"all", "gray", "a \"b\"\n:- halt.", "left", "é", NULL});
    schema_add_concept(schema, "diagnosis", CONCEPT_CATEGORICAL, CONCEPT_OF_IMAGE,
                       (const char *[]){"nevus", "melanoma", NULL});
    schema_add_concept(schema, "age", CONCEPT_NUMERIC, CONCEPT_OF_IMAGE, NULL);
    *state = schema;
    return 0;
}

static int tear_down(void **state)
{
    schema_unref(*state);
    return 0;
}

static struct rule *parse(const struct schema *schema, const char *text)
{
    GError *error = NULL;
    struct rule *rule = rule_parse(schema, text, &error);
    if (error)
        fail_msg("%s: %s", text, error->message);
    return rule;
}

/* From left to right: a blue sphere, a red cube, a blue cube, and a doubtful red sphere. */
static struct facts *known_scene(const struct schema *schema)
{
    static const int shapes[] = {1, 0, 0, 1}, colors[] = {2, 1, 2, 1};
    struct facts *facts = facts_create(schema);
    facts_add_scene(facts, 4);
    for (int i = 0; i < 4; i++) {
        float *row = facts_object(facts, 0, i);
        row[OBJECT_PRESENCE] = i < 3 ? 1 : 0.25f;
        row[schema->concepts[SHAPE].column + shapes[i]] = 1;
        row[schema->concepts[COLOR].column + colors[i]] = 1;
        row[schema->concepts[POSITION].column] = row[schema->concepts[AREA].column] = (float)i;
    }
    facts_image(facts, 0)[schema->concepts[DIAGNOSIS].column + 1] = 1;
    facts_image(facts, 0)[schema->concepts[AGE].column] = NAN;
    return facts;
}

static void means_what_it_says(void **state)
{
    static const struct {
        const char *text;
        bool holds;
        uint64_t witnesses;
    } cases[] = {
        {"exists blue sphere", true, 1},
        {"There is a RED sphere", false, 0},
        {"exactly two cubes", true, 6},
        {"at most 1 blue", false, 0},
        {"between 2 and 3 objects", true, 7},
        {"all spheres are blue", true, 1},
        {"all cylinder are red", true, 0},
        {"every cube is red", false, 0},
        {"a sphere to the left of a red cube", true, 3},
        {"exists cube left of cube left of object", false, 0},
        {"exists cube (left of cube) (right of sphere)", true, 7},
        {"exactly 1 cube not left of object", true, 4},
        {"exactly 3 (red or blue) and no large", true, 7},
        {"exists red cube or exists red sphere and false", true, 2},
        {"not exists red cube or exists sphere", true, 1},
        {"exactly 2 area>=1 and exactly 1 area == 2 and no area<0", true, 6},
        {"exists color!=blue", true, 2},
        {"melanoma and diagnosis != nevus", true, 0},
        {"age<50 or age>=50", false, 0},
    };
    g_autoptr(Facts) facts = known_scene(*state);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Rule) rule = parse(*state, cases[i].text);
        if (rule_holds(rule, facts, 0) != cases[i].holds ||
            rule_witnesses(rule, facts, 0) != cases[i].witnesses)
            fail_msg("wrong answer for: %s", cases[i].text);
    }
}

static void weighs_a_doubtful_object(void **state)
{
    g_autoptr(Facts) facts = known_scene(*state);
    g_autoptr(Rule) two = parse(*state, "exactly 2 red");
    g_autoptr(Rule) all = parse(*state, "all sphere are blue");
    assert_float_equal(rule_probability(two, facts, 0), 0.25f, 1e-6f);
    assert_float_equal(rule_probability(all, facts, 0), 0.75f, 1e-6f);
    g_autoptr(Rule) near = parse(*state, "exists green or exists red cube left of sphere");
    assert_int_equal(rule_witnesses(near, facts, 0), 0);
    assert_int_equal(rule_likely_witnesses(near, facts, 0), 2 | 8);
}

static void prints_text_and_english(void **state)
{
    static const char *const english[] = {
        "there is a large red sphere",
        "there is a blue sphere and there is a yellow cube",
        "there is a green metal cylinder or there is a yellow rubber cube",
        "there are exactly 2 metal objects",
        "all spheres are blue",
        "there is a large blue sphere and there is a small yellow sphere",
        "there is a blue sphere in front of a yellow cube"};
    for (size_t i = 0; scenes_table_rules[i]; i++) {
        g_autoptr(Rule) rule = parse(*state, scenes_table_rules[i]);
        g_autofree char *text = rule_to_text(rule), *sentence = rule_to_english(rule);
        assert_string_equal(text, scenes_table_rules[i]);
        assert_string_equal(sentence, english[i]);
    }
}

static struct rule_node *random_node(const struct schema *schema, struct rng *rng, bool statement,
                                     int depth)
{
    struct rule_node node = {.kind = depth ? rng_below(rng, RULE_ALL + 1) : RULE_VALUE};
    int children = 0;
    if (node.kind >= RULE_RELATED && statement != (node.kind != RULE_RELATED))
        node.kind = statement ? RULE_COUNT : RULE_AND;
    if (node.kind == RULE_VALUE) {
        node.subject = statement ? DIAGNOSIS : rng_below(rng, 5) ? (int)rng_below(rng, 4) : AWKWARD;
        node.value = (int)rng_below(rng, schema->concepts[node.subject].width);
    } else if (node.kind == RULE_COMPARE) {
        node.subject = statement ? AGE : AREA;
        node.comparison = rng_below(rng, 5);
        node.threshold = rng_between(rng, -3, 3) * (rng_below(rng, 4) ? 1 : 1e-7f);
    } else {
        node.subject = (int)rng_below(rng, 4);
        node.low = (int)rng_below(rng, 3);
        node.high = rng_below(rng, 2) ? RULE_UNBOUNDED : node.low + (int)rng_below(rng, 3);
        children = node.kind == RULE_AND                           ? 2 * (int)rng_below(rng, 2)
                   : node.kind == RULE_OR || node.kind == RULE_ALL ? 2
                                                                   : 1;
    }
    struct rule_node *made = rule_node_create(node);
    while (children--)
        rule_node_add(made,
                      random_node(schema, rng, statement && node.kind <= RULE_NOT, depth - 1));
    return rule_node_unwrap(made);
}

static struct facts *random_scenes(const struct schema *schema, struct rng *rng)
{
    struct facts *facts = facts_create(schema);
    while (facts->scene_count < 20)
        scenes_add_random(facts, rng);
    return facts;
}

static void random_rules_read_back(void **state)
{
    struct rng rng = rng_keyed(1, 0, 0);
    g_autoptr(Facts) facts = random_scenes(*state, &rng);
    for (int trial = 0; trial < 2000; trial++) {
        g_autoptr(Rule) rule = rule_create(*state, random_node(*state, &rng, true, 4));
        g_autofree char *text = trial % 2 ? rule_to_text(rule) : rule_to_english(rule);
        g_autoptr(Rule) again = parse(*state, text);
        for (size_t scene = 0; scene < facts->scene_count; scene++) {
            bool holds = rule_holds(rule, facts, scene);
            if (rule_holds(again, facts, scene) != holds ||
                rule_probability(rule, facts, scene) != (float)holds)
                fail_msg("scene %zu: %s", scene, text);
        }
    }
}

static void random_rules_agree_with_prolog(void **state)
{
    struct rng rng = rng_keyed(2, 0, 0);
    g_autoptr(Facts) truth = random_scenes(*state, &rng);
    g_autoptr(Facts) facts = scenes_perceived(truth, 0.2f, 1);
    g_autoptr(GString) program = g_string_new(NULL);
    g_autoptr(GString) answers = g_string_new(NULL);
    struct facts_style style = {FACTS_PROLOG, true};
    facts_text_begin(program, style, *state);
    for (size_t scene = 0; scene < facts->scene_count; scene++)
        facts_text_append(program, style, facts, scene,
                          (struct facts_origin){"a'). :- halt.\\\n\xff.png", 4, 3, scene});
    for (int trial = 0; trial < 400; trial++) {
        g_autoptr(Rule) rule = rule_create(*state, random_node(*state, &rng, true, 4));
        g_autofree char *head = g_strdup_printf("rule%d", trial);
        struct prolog_dialect dialect = prolog_dialect_of_scenes(*state);
        dialect.head = head;
        rule_append_prolog(program, rule, &dialect);
        for (size_t scene = 0; scene < facts->scene_count; scene++)
            g_string_append_c(answers, rule_holds(rule, facts, scene) ? '1' : '0');
    }
    g_autofree char *output =
        swipl_run(program->str, "forall((between(0,399,I), atom_concat(rule,I,R), image(S,_)),"
                                " (call(R,S) -> write(1) ; write(0)))");
    assert_string_equal(output, answers->str);
}

static void errors_name_column_and_cause(void **state)
{
    static const char *const cases[][2] = {
        {"exists large red spere", "column 18: unknown word 'spere'; did you mean 'sphere'?"},
        {"exist red", "column 1: unknown word 'exist'; did you mean 'exists'?"},
        {"exists colour=red", "unknown concept 'colour'; did you mean 'color'?"},
        {"exists color=pink", "column 14: unknown color 'pink'; known: gray, red"},
        {"exists blue sphere and yellow cube", "column 24: 'yellow' describes an object"},
        {"exists melanoma", "describes the whole image"},
        {"exists gray", "a value of 2 concepts"},
        {"exists area", "expected '=' or a comparison"},
        {"exists area>big", "column 13: expected a number"},
        {"exists area>nan", "expected a number"},
        {"exists color<red", "not a number"},
        {"exactly 65 cube", "a count from 0 to 64"},
        {"between 3 and 2 cube", "no count is between 3 and 2"},
        {"all sphere", "expected 'are', but the rule ends"},
        {"(exists red", "expected ')'"},
        {"exists red)", "column 11: expected 'and', 'or' or the end"},
        {"exists é \"red", "column 10: this quote is never closed"},
        {"exists \"\"", "unknown word ''"},
        {"", "column 1: expected"},
        {"exists \xff", "UTF-8"},
    };
    GError *error = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_null(rule_parse(*state, cases[i][0], &error));
        assert_int_equal(error_status(error), ERROR_INPUT);
        assert_error_says(&error, cases[i][1]);
    }
}

static void refuses_what_passes_the_limits(void **state)
{
    static const char *const repeats[][2] = {
        {"", "("}, {"", "not "}, {"exists ", "("}, {"exists ", "not "}, {"exists ", "left of "}};
    GError *error = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(repeats); i++) {
        g_autoptr(GString) text = g_string_new(repeats[i][0]);
        while (text->len < RULE_MAX_LENGTH / 2)
            g_string_append(text, repeats[i][1]);
        assert_null(rule_parse(*state, text->str, &error));
        assert_error_says(&error, "nested more than 64 deep");
    }
    g_autofree char *text = g_strnfill(RULE_MAX_LENGTH + 1, ' ');
    assert_null(rule_parse(*state, text, &error));
    assert_error_says(&error, "at most 65536 bytes");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(means_what_it_says),
        cmocka_unit_test(weighs_a_doubtful_object),
        cmocka_unit_test(prints_text_and_english),
        cmocka_unit_test(random_rules_read_back),
        cmocka_unit_test(random_rules_agree_with_prolog),
        cmocka_unit_test(errors_name_column_and_cause),
        cmocka_unit_test(refuses_what_passes_the_limits),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
