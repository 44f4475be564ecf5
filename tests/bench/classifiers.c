/* Our half of tests/bench/classifiers.py: fits the tree and the Bayes net, and writes out the very
 * features that they saw.
 *
 *     bench_classifiers RULE_NUMBER SCENES FOLDER
 *
 * FOLDER gets train.u8 and test.u8: a row of labels, then a row of levels for each feature.
 * Standard output is JSON with each model's processor time and test F1, and the net's variables.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "base/file.h"
#include "tests/support/scenes.h"
#include "workers/reasoners/bayes/net.h"
#include "workers/reasoners/tree/cart.h"

enum { TEST_SCENES = 5000 };
static const float ERROR_RATE = 0.03f;

static double seconds_since(clock_t start)
{
    return (double)(clock() - start) / CLOCKS_PER_SEC;
}

static void write_table(const char *folder, const char *name, const struct features *features)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    g_autoptr(GError) error = NULL;
    g_byte_array_append(bytes, (const uint8_t *)features->labels, (unsigned)features->scenes);
    g_byte_array_append(bytes, features->levels, (unsigned)(features->count * features->scenes));
    file_write(path, bytes->data, bytes->len, &error);
    g_assert_no_error(error);
}

static json_t *time_tree(const struct features *train, const struct features *test,
                         const struct reasoner_options *options)
{
    clock_t start = clock();
    g_autoptr(GArray) nodes = cart_fit(train, options);
    double seconds = seconds_since(start);
    struct confusion tally = {0};
    for (size_t scene = 0; scene < test->scenes; scene++)
        confusion_add(&tally, test->labels + scene, &(bool){cart_predict(nodes, test, scene)}, 1);
    return json_pack("{sf sf}", "seconds", seconds, "f1", confusion_f1(tally));
}

static json_t *time_net(const struct features *train, const struct features *test,
                        const struct reasoner_options *options)
{
    clock_t start = clock();
    struct net variables = net_choose_variables(train);
    struct net net = net_fit(train, &variables, options->max_parents);
    double seconds = seconds_since(start);
    struct confusion tally = {0};
    for (size_t scene = 0; scene < test->scenes; scene++) {
        uint8_t states[NET_VARIABLES];
        for (int i = 1; i < net.count; i++)
            states[i] = (uint8_t)net_state(&net.variables[i],
                                           features_column(test, net.variables[i].feature)[scene]);
        confusion_add(&tally, test->labels + scene,
                      &(bool){net_log_odds(&net, states) > net.threshold}, 1);
    }
    net_clear(&net);
    json_t *list = json_array();
    for (const struct net_variable *variable = variables.variables + 1;
         variable < variables.variables + variables.count; variable++) {
        json_t *cuts = json_array();
        for (int i = 0; i < variable->states - 1; i++)
            json_array_append_new(cuts, json_integer(variable->cuts[i]));
        json_array_append_new(list, json_pack("[io]", variable->feature, cuts));
    }
    return json_pack("{sf sf so}", "seconds", seconds, "f1", confusion_f1(tally), "variables",
                     list);
}

int main(int argc, char **argv)
{
    if (argc != 4 || strtoul(argv[1], NULL, 10) >= g_strv_length((char **)scenes_table_rules)) {
        fputs("usage: bench_classifiers RULE_NUMBER SCENES FOLDER\n", stderr);
        return 2;
    }
    const char *rule = scenes_table_rules[strtoul(argv[1], NULL, 10)];
    g_autoptr(Schema) schema = scenes_schema();
    g_autofree bool *labels = NULL, *test_labels = NULL;
    g_autoptr(Facts) truth = scenes_for_rule(schema, rule, strtoul(argv[2], NULL, 10), 1, &labels);
    g_autoptr(Facts) test_truth = scenes_for_rule(schema, rule, TEST_SCENES, 2, &test_labels);
    g_autoptr(Facts) seen = scenes_perceived(truth, ERROR_RATE, 1);
    g_autoptr(Facts) test_seen = scenes_perceived(test_truth, ERROR_RATE, 2);

    struct reasoner_options options = {.seed = 1, .threads = 1};
    settings_load(reasoner_settings, NULL, &options, NULL);
    g_autoptr(Features) train = features_create((struct examples){seen, labels}, &options);
    g_autofree uint8_t *levels = g_new(uint8_t, (size_t)train->count * TEST_SCENES);
    for (int i = 0; i < train->count * TEST_SCENES; i++)
        levels[i] = (uint8_t)feature_level(train->rules->pdata[i / TEST_SCENES], test_seen,
                                           i % TEST_SCENES);
    struct features test = {TEST_SCENES, train->count, train->rules,
                            levels,      test_labels,  train->certain};
    write_table(argv[3], "train.u8", train);
    write_table(argv[3], "test.u8", &test);

    g_autoptr(json_t) result =
        json_pack("{ss si so so}", "rule", rule, "features", train->count, "tree",
                  time_tree(train, &test, &options), "bayes", time_net(train, &test, &options));
    return json_dumpf(result, stdout, 0);
}
