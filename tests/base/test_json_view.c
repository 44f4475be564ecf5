/* Views of JSON, against Jansson. */
#include <string.h>

#include "base/json.h"
#include "base/json_view.h"
#include "base/rng.h"
#include "tests/support/check.h"

static json_t *random_tree(struct rng *rng, int depth)
{
    static const char *const strings[] = {"", "plain", "\"\\\n\t", "é€😀"};
    uint32_t kind = rng_below(rng, depth ? 7 : 5);
    if (kind < 5)
        return kind == 0   ? json_null()
               : kind == 1 ? json_boolean(rng_below(rng, 2))
               : kind == 2 ? json_integer(rng_below(rng, 20))
               : kind == 3 ? json_real(-1e-3 * rng_below(rng, 100000))
                           : json_string(strings[rng_below(rng, G_N_ELEMENTS(strings))]);
    json_t *tree = kind == 5 ? json_array() : json_object();
    for (uint32_t left = rng_below(rng, 24); left > 0; left--) {
        g_autofree char *key = g_strdup_printf("%s%u", strings[left % 4], left);
        if (kind == 5)
            json_array_append_new(tree, random_tree(rng, depth - 1));
        else
            json_object_set_new(tree, key, random_tree(rng, depth - 1));
    }
    return tree;
}

static json_t *rebuild(const struct json_node *node)
{
    if (node->kind < NODE_ARRAY)
        return node_string(node) ? json_string(node->text)
                                 : json_loads(node->text, JSON_DECODE_ANY, NULL);
    json_t *tree = node->kind == NODE_ARRAY ? json_array() : json_object();
    NODE_EACH (child, NODE_ARRAY, node)
        json_array_append_new(tree, rebuild(child));
    NODE_EACH (child, NODE_OBJECT, node) {
        assert_ptr_equal(node_member(node, child->key), child);
        json_object_set_new(tree, child->key, rebuild(child));
    }
    assert_int_equal(node->count, json_array_size(tree) + json_object_size(tree));
    return tree;
}

static void a_view_holds_what_jansson_wrote(void **state G_GNUC_UNUSED)
{
    g_autoptr(JsonView) view = json_view_create();
    for (uint64_t seed = 0; seed < 300; seed++) {
        struct rng rng = rng_keyed(seed, 0, 0);
        g_autoptr(json_t) tree = random_tree(&rng, 3);
        g_autofree char *text =
            json_dumps(tree, JSON_ENCODE_ANY | JSON_COMPACT | (seed % 2 ? JSON_ENSURE_ASCII : 0));
        const struct json_node *root = json_view_parse(view, text, strlen(text), NULL);
        assert_non_null(root);
        g_autoptr(json_t) again = rebuild(root);
        assert_true(json_equal(tree, again));
    }
}

static void an_exact_key_wins_over_another_case(void **state G_GNUC_UNUSED)
{
    static const char text[] = "{\"KEY\": 1, \"key\": 2}";
    g_autoptr(JsonView) view = json_view_create();
    const struct json_node *root = json_view_parse(view, text, strlen(text), NULL);
    assert_string_equal(node_member(root, "key")->text, "2");
    assert_string_equal(node_member(root, "Key")->text, "1");
    assert_null(node_member(node_member(root, "other"), "key"));
}

static void faults_are_placed(void **state G_GNUC_UNUSED)
{
    g_autoptr(GString) wide = g_string_new("{");
    for (int key = 0; key < 40; key++)
        g_string_append_printf(wide, "\"%d\":0,", key);
    const char *const cases[][2] = {
        {"", "column 0"},
        {"[1,", "column 3"},
        {"{} {}", "trailing"},
        {"[\"\\u0000\"]", "column 9: a string holds NUL"},
        {"{\"\xc0\xaf\":1}", "not UTF-8"},
        {"\"\\udc80\"", "not UTF-8"},
        {"[{\"a\":1,\"a\":1}]", "column 14: the object that ends here has a key twice"},
        {g_string_append(wide, "\"7\":0}")->str, "a key twice"},
    };
    g_autoptr(JsonView) view = json_view_create();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(json_view_parse(view, cases[i][0], strlen(cases[i][0]), &error));
        if (!strstr(error->message, cases[i][1]))
            fail_msg("%s gave: %s", cases[i][0], error->message);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_view_holds_what_jansson_wrote),
        cmocka_unit_test(an_exact_key_wins_over_another_case),
        cmocka_unit_test(faults_are_placed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
