#include "cli/runs/digest.h"

#include <string.h>

#include "base/tree.h"
#include "coordinator/results.h"
#include "coordinator/table.h"
#include "logic/proviso.h"

#define OVER_SEEDS " (mean ± std over seeds)"

struct digest {
    struct table *perception, *transfer, *scores, *explanations;
    const char *first_reasoner; /* the one whose rules are shown */
    json_t *learned;            /* by line and gist: the `line`, and its seeds' `summaries` */
};

static void add_perception(struct table *table, json_t *line, const json_t *result)
{
    const char *metric;
    json_t *value;
    json_object_foreach (json_object_get(result, "metrics"), metric, value)
        if (g_str_has_prefix(metric, "accuracy."))
            table_add(table, line, metric + strlen("accuracy."), value);
    if (!result)
        table_add(table, line, "results", NULL);
}

static void add_transfer(struct table *table, json_t *line, const json_t *result)
{
    const json_t *metrics = json_object_get(result, "metrics");
    table_add(table, line, "in domain", json_object_get(metrics, "accuracy.in_domain"));
    table_add(table, line, "zero-shot", json_object_get(metrics, "accuracy.zero_shot"));
    table_add(table, line, "H-mean", json_object_get(metrics, "h_mean"));
}

/* Seeds whose rules differ only in a proviso count as one rule. A missing summary is null. */
static void note_rule(json_t *learned, json_t *line, json_t *summary)
{
    g_autofree char *gist =
        json_is_string(summary) ? proviso_gist(json_string_value(summary)) : NULL;
    g_autoptr(GString) key = g_string_new(gist);
    tree_append_line(key, line, JSON_SORT_KEYS);
    if (!json_object_get(learned, key->str))
        json_object_set_new(learned, key->str, json_pack("{sO s[]}", "line", line, "summaries"));
    json_array_append(json_object_get(json_object_get(learned, key->str), "summaries"),
                      gist ? summary : json_null());
}

static void add_rule(struct table *table, const char *reasoner, const json_t *rule)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new();
    size_t index;
    json_t *summary;
    json_array_foreach (json_object_get(rule, "summaries"), index, summary)
        g_ptr_array_add(texts, (char *)json_string_value(summary));
    g_autofree char *joined = texts->pdata[0] ? proviso_join(texts) : NULL;
    g_autoptr(json_t) text = json_string(joined);
    for (guint i = 0; i < texts->len; i++)
        table_add(table, json_object_get(rule, "line"), reasoner, text);
}

static void add_reasoning(struct digest *digest, json_t *line, const char *reasoner,
                          const json_t *result)
{
    table_add(digest->scores, line, reasoner,
              json_object_get(json_object_get(result, "metrics"), "f1"));
    if (!digest->first_reasoner)
        digest->first_reasoner = reasoner;
    if (strcmp(reasoner, digest->first_reasoner) == 0)
        note_rule(digest->learned, line, json_object_get(result, "summary"));
}

static void add_explanations(struct table *table, json_t *cells, const json_t *result)
{
    static const char *const shown[] = {"accuracy", "f1", "concept_accuracy", "concepts",
                                        "faithfulness"};
    size_t index;
    json_t *method;
    json_array_foreach (json_object_get(result, "lines"), index, method) {
        g_autoptr(json_t) line = json_copy(cells);
        json_object_update(line, json_object_get(method, "cells"));
        for (size_t i = 0; i < G_N_ELEMENTS(shown); i++) {
            const json_t *value = json_object_get(json_object_get(method, "metrics"), shown[i]);
            if (value)
                table_add(table, line, shown[i], value);
        }
    }
    if (!result)
        table_add(table, cells, "results", NULL);
}

static void add_row(void *context, const char *kind, const json_t *cells, const json_t *result)
{
    struct digest *digest = context;
    g_autoptr(json_t) line = json_copy((json_t *)cells);
    json_object_del(line, "seed");
    json_object_del(line, "reasoner");
    if (strcmp(kind, "score") == 0)
        add_perception(digest->perception, line, result);
    else if (strcmp(kind, "transfer") == 0)
        add_transfer(digest->transfer, line, result);
    else if (strcmp(kind, "reason") == 0)
        add_reasoning(digest, line, tree_text(cells, "reasoner"), result);
    else if (strcmp(kind, "explain") == 0)
        add_explanations(digest->explanations, line, result);
}

bool digest_results(const struct ledger *ledger, FILE *out, GError **error)
{
    static const char *const columns[] = {"dataset", "model",    "supervision", "seed",
                                          "rule",    "reasoner", "facts",       NULL};
    static const char *const by_level[] = {"supervision", NULL};
    static const char *const by_rule[] = {"rule", "facts", "supervision", NULL};
    g_autoptr(Table) perception =
        table_create("Accuracy of perception on held-out images" OVER_SEEDS, by_level);
    g_autoptr(Table) transfer =
        table_create("Accuracy on the concepts shared with the target" OVER_SEEDS, by_level);
    g_autoptr(Table) scores = table_create("F1 on held-out images" OVER_SEEDS, by_rule);
    g_autoptr(Table) rules =
        table_create("Learned rules (the commonest, and from how many seeds)", by_rule);
    g_autoptr(Table) explanations =
        table_create("Explanations of the test cases" OVER_SEEDS,
                     (const char *const[]){"dataset", "model", "facts", "reasoner", NULL});
    g_autoptr(json_t) learned = json_object();
    struct digest digest = {perception, transfer, scores, explanations, NULL, learned};
    if (!results_write(ledger, columns, out ? add_row : NULL, &digest, error))
        return false;
    const char *key;
    json_t *rule;
    json_object_foreach (learned, key, rule)
        add_rule(rules, digest.first_reasoner, rule);
    struct table *tables[] = {perception, transfer, scores, rules, explanations};
    for (size_t i = 0; out && i < G_N_ELEMENTS(tables); i++)
        table_print(tables[i], out);
    return true;
}
