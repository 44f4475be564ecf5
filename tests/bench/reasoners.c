/* Times a reasoner on the seven rules, with simulated perception, and scores what it learns.
 *
 *     bench_reasoners REASONER SCENES truth|flipped|perceived RATE SEEDS [KEY=VALUE...]
 *
 * $BENCH_RULES, with `;` between rules, replaces the seven.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

#include "tests/support/scenes.h"
#include "tests/support/theories.h"

enum { TEST_SCENES = 2000 };

static struct facts *as_seen(const struct facts *truth, char **argv, uint64_t seed)
{
    float rate = strtof(argv[4], NULL);
    if (strcmp(argv[3], "perceived") == 0)
        return scenes_perceived(truth, rate, seed);
    return scenes_flipped(truth, strcmp(argv[3], "flipped") == 0 ? rate : 0, seed);
}

static void measure(const struct schema *schema, const char *rule, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) settings = settings_from_pairs(argv + 6, &error);
    g_autofree bool *test_labels = NULL;
    g_autoptr(Facts) test = scenes_for_rule(schema, rule, TEST_SCENES, 0, &test_labels);
    g_autoptr(Facts) test_seen = as_seen(test, argv, 0);
    g_autofree char *worst = NULL;
    int seeds = (int)strtol(argv[5], NULL, 10), exact = 0;
    double seconds = 0, f1 = 0, rule_f1 = 0, lowest = 2;
    for (int seed = 1; seed <= seeds; seed++) {
        g_autofree bool *labels = NULL;
        g_autoptr(Facts) truth =
            scenes_for_rule(schema, rule, strtoul(argv[2], NULL, 10), seed, &labels);
        g_autoptr(Facts) seen = as_seen(truth, argv, seed);
        clock_t start = clock();
        g_autoptr(Theory) theory =
            theory_learn(argv[1], (struct examples){seen, labels}, settings, seed, 1, &error);
        seconds += (double)(clock() - start) / CLOCKS_PER_SEC / seeds;
        g_assert_no_error(error);
        double on_truth = theory_f1_on(theory, test, test_labels);
        f1 += theory_f1_on(theory, test_seen, test_labels) / seeds;
        rule_f1 += on_truth / seeds;
        exact += on_truth == 1;
        if (on_truth < lowest) {
            lowest = on_truth;
            g_free(worst);
            worst = theory_write(theory, THEORY_SUMMARY);
        }
    }
    printf("%6.3f s  f1 %.3f  rule_f1 %.3f  exact %d/%d  %s\n", seconds, f1, rule_f1, exact, seeds,
           worst);
}

int main(int argc, char **argv)
{
    if (argc < 6) {
        fputs("usage: bench_reasoners REASONER SCENES truth|flipped|perceived RATE SEEDS "
              "[KEY=VALUE...]\n",
              stderr);
        return 2;
    }
    g_autoptr(Schema) schema = scenes_schema();
    const char *given = g_getenv("BENCH_RULES");
    g_auto(GStrv) rules =
        given ? g_strsplit(given, ";", -1) : g_strdupv((char **)scenes_table_rules);
    for (char **rule = rules; *rule; rule++)
        measure(schema, *rule, argv);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("peak memory %ld MiB\n", usage.ru_maxrss / 1024);
    return 0;
}
