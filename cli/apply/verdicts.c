#include "cli/apply/verdicts.h"

#include <math.h>
#include <stdio.h>

#include "logic/facts_recast.h"
#include "logic/facts_text.h"
#include "logic/text.h"

/* A name with a line break or the like is quoted, so that one image is always one line. */
static void append_name(GString *out, const char *name)
{
    const char *end = name;
    while (*end && !g_ascii_iscntrl(*end))
        end++;
    if (*end)
        text_append_json(out, name);
    else
        g_string_append(out, name);
}

static void append_phrase(GString *out, const struct schema *schema, const float *row,
                          struct facts_origin origin)
{
    size_t start = out->len;
    for (int i = schema->concept_count - 1; i >= 0; i--) {
        const struct schema_concept *entry = &schema->concepts[i];
        if (entry->scope != CONCEPT_OF_OBJECT || entry->kind != CONCEPT_CATEGORICAL ||
            facts_value(entry, row) < 0)
            continue;
        g_string_append(out, out->len > start ? " " : "");
        append_name(out, entry->values[facts_value(entry, row)]);
    }
    g_string_append(out, out->len > start ? "" : "object");
    if (isfinite(row[OBJECT_X] + row[OBJECT_Y]))
        g_string_append_printf(out, " at (%.4g, %.4g)",
                               round(row[OBJECT_X] * 100.0 * origin.width) / 100,
                               round(row[OBJECT_Y] * 100.0 * origin.height) / 100);
}

/* As size=large (0.97), or as a member of a JSON object. */
static void append_finding(GString *out, const struct schema_concept *entry, const float *row,
                           bool as_json)
{
    bool numeric = entry->kind == CONCEPT_NUMERIC;
    int value = numeric ? 0 : facts_value(entry, row);
    void (*append_word)(GString *, const char *) = as_json ? text_append_json : append_name;
    append_word(out, entry->name);
    g_string_append(out, as_json ? ":{\"value\":" : "=");
    if (numeric ? !isfinite(row[entry->column]) : value < 0) {
        g_string_append(out, as_json ? "null" : "?");
    } else if (numeric) {
        g_string_append_printf(out, "%.4g", row[entry->column]);
    } else {
        append_word(out, entry->values[value]);
        g_string_append_printf(out, as_json ? ",\"probability\":%.4f" : " (%.2f)",
                               row[entry->column + value]);
    }
    g_string_append(out, as_json ? "}" : "");
}

/* What was found of the whole image's concepts that the theory reads. */
static GString *list_findings(const struct judge *judge, const struct facts *facts, size_t scene)
{
    GString *list = g_string_new(NULL);
    for (int i = 0; i < facts->schema->concept_count; i++) {
        const struct schema_concept *entry = &facts->schema->concepts[i];
        if (!judge->needed[i] || entry->scope != CONCEPT_OF_IMAGE ||
            entry->kind == CONCEPT_POSITION)
            continue;
        g_string_append(list, list->len == 0 ? "" : judge->as_json ? "," : "; ");
        append_finding(list, entry, facts_image(facts, scene), judge->as_json);
    }
    return list;
}

static void append_verdict(GString *out, struct judgement judgement, const char *path,
                           const char *rule, bool as_json)
{
    if (as_json) {
        g_string_append(out, "{\"image\":");
        text_append_json(out, path);
        if (rule)
            text_append_json(g_string_append(out, ",\"rule\":"), rule);
        g_string_append_printf(out, ",\"verdict\":%s,\"probability\":%.4f,\"objects\":[",
                               judgement.verdict ? "true" : "false", judgement.probability);
    } else {
        append_name(out, path);
        if (rule)
            append_name(g_string_append_c(out, '\t'), rule);
        g_string_append_printf(out, "\t%s\t%.3f\t", judgement.verdict ? "yes" : "no",
                               judgement.probability);
    }
}

static void append_objects(GString *out, struct judgement judgement, const struct facts *facts,
                           size_t scene, struct facts_origin origin, bool as_json)
{
    for (uint64_t rest = judgement.objects; rest; rest &= rest - 1) {
        const float *row = facts_object(facts, scene, __builtin_ctzll(rest));
        g_string_append(out, rest == judgement.objects ? "" : as_json ? "," : "; ");
        (as_json ? facts_text_append_object : append_phrase)(out, facts->schema, row, origin);
    }
}

static void append_findings(GString *out, const GString *findings, bool after_objects, bool as_json)
{
    if (as_json && findings->len > 0)
        g_string_append_printf(out, "],\"concepts\":{%s}}\n", findings->str);
    else if (as_json)
        g_string_append(out, "]}\n");
    else
        g_string_append_printf(out, "%s%s\n", after_objects && findings->len > 0 ? "; " : "",
                               findings->str);
}

bool verdicts_print(void *context, char *const *paths, const struct image_size *sizes,
                    const struct facts *facts, GError **error)
{
    struct judge *judge = context;
    g_autoptr(Facts) recast =
        facts_recast(facts, theory_schema(judge->theory), judge->needed, error);
    if (!recast) {
        g_prefix_error(error, "%s does not fit the theory: ", judge->model);
        return false;
    }
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t scene = 0; scene < facts->scene_count; scene++) {
        struct image_size size = sizes ? sizes[scene] : (struct image_size){1, 1};
        struct judgement judgement = theory_judge(judge->theory, recast, scene);
        if (judge->likeliest)
            likeliest_offer(judge->likeliest, judge->judged++, judge->name, judgement);
        g_autoptr(GString) findings = list_findings(judge, recast, scene);
        append_verdict(g_string_truncate(line, 0), judgement, paths[scene], judge->name,
                       judge->as_json);
        append_objects(line, judgement, facts, scene,
                       (struct facts_origin){paths[scene], size.width, size.height, scene},
                       judge->as_json);
        append_findings(line, findings, judgement.objects != 0, judge->as_json);
        if (fputs(line->str, stdout) < 0)
            return error_errno(error, ERROR_FAILED, "standard output");
    }
    return true;
}

static void append_class(GString *out, const char *path, struct likeliest_class best, guint classes,
                         bool as_json)
{
    if (as_json) {
        text_append_json(g_string_append(out, "{\"image\":"), path);
        text_append_json(g_string_append(out, ",\"concept\":"), best.subject);
        text_append_json(g_string_append(out, ",\"likeliest\":"), best.value);
        g_string_append_printf(out, ",\"probability\":%.4f}\n", best.judgement.probability);
        return;
    }
    append_name(out, path);
    append_name(g_string_append_c(out, '\t'), best.subject);
    append_name(g_string_append_c(out, '\t'), best.value);
    g_string_append_printf(out, "\t%.3f\tthe likeliest of %u classes, of which %d said yes\n",
                           best.judgement.probability, classes, best.yeses);
}

bool verdicts_print_classes(const struct likeliest *likeliest, const GPtrArray *files,
                            guint classes, bool as_json, GError **error)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    for (guint i = 0; i < files->len; i++)
        if (likeliest_of(likeliest, i).value)
            append_class(lines, files->pdata[i], likeliest_of(likeliest, i), classes, as_json);
    return fputs(lines->str, stdout) >= 0 || error_errno(error, ERROR_FAILED, "standard output");
}
