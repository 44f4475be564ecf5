#include "cli/digest.h"

#include <string.h>

#include "coordinator/results.h"
#include "coordinator/table.h"
#include "proto/tree.h"

struct digest {
    struct table *perception, *scores, *rules;
    const char *first_reasoner; /* the one whose rules are shown */
};

static void add_perception(struct digest *digest, json_t *line, const json_t *result)
{
    const char *metric;
    json_t *value;
    json_object_foreach (json_object_get(result, "metrics"), metric, value)
        if (g_str_has_prefix(metric, "accuracy."))
            table_add(digest->perception, line, metric + strlen("accuracy."), value);
        else if (strcmp(metric, "detection_f1") == 0)
            table_add(digest->perception, line, metric, value);
    if (!result)
        table_add(digest->perception, line, "detection_f1", NULL);
}

static void add_row(void *context, const json_t *cells, const json_t *result)
{
    struct digest *digest = context;
    const char *reasoner = tree_text(cells, "reasoner");
    if (!*reasoner && !json_object_get(cells, "model"))
        return;
    g_autoptr(json_t) line = json_copy((json_t *)cells);
    json_object_del(line, "seed");
    json_object_del(line, "reasoner");
    if (!*reasoner) {
        add_perception(digest, line, result);
        return;
    }
    table_add(digest->scores, line, reasoner,
              json_object_get(json_object_get(result, "metrics"), "f1"));
    if (!digest->first_reasoner)
        digest->first_reasoner = reasoner;
    if (strcmp(reasoner, digest->first_reasoner) == 0)
        table_add(digest->rules, line, reasoner, json_object_get(result, "summary"));
}

bool digest_results(const struct ledger *ledger, FILE *out, GError **error)
{
    static const char *const columns[] = {"dataset", "model",    "supervision", "seed",
                                          "rule",    "reasoner", "facts",       NULL};
    static const char *const by_level[] = {"supervision", NULL};
    static const char *const by_rule[] = {"rule", "facts", "supervision", NULL};
    g_autoptr(Table) perception =
        table_create("Perception on held-out images (mean ± std over seeds)", by_level);
    g_autoptr(Table) scores =
        table_create("F1 on held-out images (mean ± std over seeds)", by_rule);
    g_autoptr(Table) rules =
        table_create("Learned rules (the commonest, and from how many seeds)", by_rule);
    struct digest digest = {perception, scores, rules, NULL};
    if (!results_write(ledger, columns, out ? add_row : NULL, &digest, error))
        return false;
    if (out) {
        table_print(perception, out);
        table_print(scores, out);
        table_print(rules, out);
    }
    return true;
}
