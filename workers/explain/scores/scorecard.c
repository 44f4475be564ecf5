#include "workers/explain/scores/scorecard.h"

#include <math.h>

#include "base/file.h"
#include "base/tree.h"

struct scorecard scorecard_start(void)
{
    return (struct scorecard){
        json_array(),
        g_string_new("method,facts,protocol,limit,cases,questions,edits,accuracy,f1\n")};
}

void scorecard_clear(struct scorecard *card)
{
    json_decref(card->lines);
    g_string_free(card->curves, true);
}

json_t *scorecard_metrics(struct scorecard *card, const char *method, enum chain_source source,
                          enum dataset_part split)
{
    const char *facts = chain_source_names[source], *part = dataset_part_names[split];
    size_t index;
    json_t *line;
    json_array_foreach (card->lines, index, line)
        if (g_str_equal(tree_text(line, "method"), method) &&
            g_str_equal(tree_text(line, "facts"), facts) &&
            g_str_equal(tree_text(line, "split"), part))
            return json_object_get(line, "metrics");
    line = json_pack("{ss ss ss s{}}", "method", method, "facts", facts, "split", part, "metrics");
    json_array_append_new(card->lines, line);
    return json_object_get(line, "metrics");
}

void scorecard_set(json_t *metrics, const char *prefix, const char *name, double value)
{
    g_autofree char *key = g_strconcat(prefix, name, NULL);
    if (isfinite(value))
        json_object_set_new(metrics, key, json_real(value));
}

void scorecard_set_scores(json_t *metrics, struct scores scores)
{
    for (int i = 0; i < SCORES; i++)
        scorecard_set(metrics, "", score_names[i], scores.values[i]);
}

void scorecard_set_corrections(json_t *metrics, const char *prefix, const GArray *curve,
                               size_t cases)
{
    struct curve_point before = g_array_index(curve, struct curve_point, 0);
    struct curve_point after = g_array_index(curve, struct curve_point, curve->len - 1);
    scorecard_set(metrics, prefix, "accuracy", after.scores.values[SCORE_ACCURACY]);
    scorecard_set(metrics, prefix, "f1", after.scores.values[SCORE_F1]);
    scorecard_set(metrics, prefix, "gain",
                  after.scores.values[SCORE_ACCURACY] - before.scores.values[SCORE_ACCURACY]);
    scorecard_set(metrics, prefix, "cases", (double)after.cases);
    if (after.cases)
        scorecard_set(metrics, prefix, "edits", after.edits * (double)cases / (double)after.cases);
}

void scorecard_add_curve(struct scorecard *card, const char *method, enum protocol protocol,
                         const GArray *curve)
{
    for (unsigned limit = 0; limit < curve->len; limit++) {
        const struct curve_point *point = &g_array_index(curve, struct curve_point, limit);
        double f1 = point->scores.values[SCORE_F1];
        g_string_append_printf(card->curves, "%s,predicted,%s,%u,%zu,%.6g,%.6g,%.6g,%.6g\n", method,
                               protocol_names[protocol], limit, point->cases, point->questions,
                               point->edits, point->scores.values[SCORE_ACCURACY],
                               isnan(f1) ? 0 : f1);
    }
}

bool scorecard_write(const struct scorecard *card, const char *folder, GError **error)
{
    g_autoptr(GString) text = g_string_new("method,facts,split,metric,value\n");
    size_t index;
    const char *name;
    json_t *line, *value;
    json_array_foreach (card->lines, index, line)
        json_object_foreach (json_object_get(line, "metrics"), name, value)
            g_string_append_printf(text, "%s,%s,%s,%s,%.6g\n", tree_text(line, "method"),
                                   tree_text(line, "facts"), tree_text(line, "split"), name,
                                   json_real_value(value));
    g_autofree char *metrics = g_build_filename(folder, SCORECARD_METRICS, NULL);
    g_autofree char *curves = g_build_filename(folder, SCORECARD_CURVES, NULL);
    return file_write_text(metrics, text->str, error) &&
           file_write_text(curves, card->curves->str, error);
}
