#include "tests/support/made_up_run.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/tree.h"
#include "coordinator/journal.h"

enum { WORKERS = 64, THEORY_LINES = 40 };

static const char *const reasoners[] = {"ilp", "tree", "bayes", "nscl"};
static const char *const metrics[] = {"f1", "rule_f1", "precision", "recall"};

static char *make_result(struct made_up_grid grid, int rule, GRand *random, const char *texts)
{
    GString *result = g_string_new("{\"metrics\":{");
    for (int i = 0; i < grid.metrics; i++)
        g_string_append_printf(result, "%s\"%s\":%.17g", i ? "," : "", metrics[i],
                               g_rand_double_range(random, 0.5, 1));
    g_string_append_printf(result,
                           "},\"summary\":\"there are %d red things of sort %d\",\"texts\":%s}",
                           g_rand_int_range(random, 2, 5), rule, texts);
    return g_string_free(result, FALSE);
}

/* About 1.7 kB, like those of a learned tree. */
static char *make_texts(void)
{
    g_autoptr(GString) saved = g_string_new(NULL);
    for (int i = 0; i < THEORY_LINES; i++)
        g_string_append_printf(saved, "  \"feature %d\": \"exists red\",\n", i);
    g_autoptr(json_t) texts = json_pack(
        "{ss ss ss}", "json", saved->str, "pl",
        "holds(Scene) :-\n    image(Scene, _),\n    contains(Scene, A), has(A, color, red).\n",
        "dot",
        "digraph tree {\n  n0 [label=\"red\\n9 of 20 positive\"];\n  n0 -> n1 [label=\" < 1 \"];\n"
        "  n0 -> n2 [label=\" ≥ 1 \"];\n  n1 [label=\"no\"];\n  n2 [label=\"yes\"];\n}\n");
    return json_dumps(texts, JSON_COMPACT);
}

size_t made_up_run_write(const char *folder, struct made_up_grid grid)
{
    g_autoptr(json_t) about = json_pack("{si ss}", "format", 1, "job", "made-up.yaml");
    g_autoptr(json_t) status = json_pack("{ss}", "state", "finished");
    g_autoptr(GString) tasks = g_string_new(NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree char *texts = make_texts(), *path = g_build_filename(folder, "tasks.jsonl", NULL);
    bool written = tree_write(folder, "run.json", about, NULL) &&
                   tree_write(folder, "status.json", status, NULL);
    struct journal *journal = journal_open(folder, NULL);
    journal_append(journal, &(struct journal_entry){EVENT_SESSION, "", "{}", ""});
    int count = grid.rules * grid.levels * grid.reasoners * grid.seeds;
    for (int i = 0; i < count; i++) {
        int reasoner = i % grid.reasoners, rule = i / grid.reasoners % grid.rules;
        int model = i / grid.reasoners / grid.rules;
        struct hash id = hash_bytes(&i, sizeof i);
        g_string_append_printf(
            tasks,
            "{\"id\":\"%s\",\"kind\":\"reason\",\"label\":\"task %d\",\"parents\":[],\"rows\":[{"
            "\"seed\":%d,\"dataset\":\"things\",\"supervision\":\"%d%%\",\"model\":\"slotvae\","
            "\"rule\":\"rule_%d\",\"reasoner\":\"%s\",\"facts\":\"predicted\",\"train_size\":500}]}"
            "\n",
            id.text, i, model / grid.levels, 1 + model % grid.levels, rule, reasoners[reasoner]);
        g_autofree char *result = make_result(grid, rule, random, texts);
        g_autofree char *details =
            g_strdup_printf("{\"worker\":\"node-%d\",\"cores\":1,\"start_ms\":%d,\"ms\":%d}",
                            i % WORKERS, 1 + i / WORKERS * 100, g_rand_int_range(random, 20, 100));
        journal_append(journal, &(struct journal_entry){EVENT_DONE, id.text, details, result});
    }
    written =
        written && journal_commit(journal, NULL) && file_write(path, tasks->str, tasks->len, NULL);
    journal_close(journal);
    g_assert(written);
    return (size_t)count * grid.metrics;
}
