/* Theories as JSON files. The format is in docs/reasoners.md. */
#include <string.h>

#include "base/tree.h"
#include "workers/reasoners/kind.h"

#define SAVED_FORMAT "groundwork-theory"
enum { SAVED_VERSION = 1, SAVED_LIMIT = 64 << 20 };

bool saved_unpack(json_t *saved, GError **error, const char *format, ...)
{
    json_error_t fault;
    va_list arguments;
    va_start(arguments, format);
    int status = json_vunpack_ex(saved, &fault, 0, format, arguments);
    va_end(arguments);
    return status == 0 || error_input(error, "not a whole theory: %s", fault.text);
}

bool saved_numbers(json_t *list, double *numbers, size_t count, GError **error)
{
    bool whole = json_is_array(list) && json_array_size(list) == count;
    for (size_t i = 0; whole && i < count; i++) {
        whole = json_is_number(json_array_get(list, i));
        numbers[i] = json_number_value(json_array_get(list, i));
    }
    return whole || error_input(error, "not a whole theory: expected a list of %zu numbers", count);
}

json_t *saved_list(const double *numbers, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_real(numbers[i]));
    return list;
}

json_t *saved_rule(const struct rule *rule)
{
    g_autofree char *text = rule_to_text(rule);
    return json_string(text);
}

char *theory_to_saved(const struct theory *theory)
{
    g_autofree char *summary = theory_write(theory, THEORY_SUMMARY);
    g_autoptr(json_t) tree =
        json_pack("{ss si ss ss so so}", "format", SAVED_FORMAT, "version", SAVED_VERSION,
                  "reasoner", theory->kind->name, "summary", summary, "model",
                  theory->kind->save(theory->model), "schema", schema_to_json(theory->schema));
    g_autofree char *text = json_dumps(tree, JSON_INDENT(1));
    return g_strconcat(text, "\n", NULL);
}

static struct theory *from_tree(json_t *tree, GError **error)
{
    const char *name;
    json_t *model, *concepts, *version = json_object_get(tree, "version");
    if (g_strcmp0(json_string_value(json_object_get(tree, "format")), SAVED_FORMAT) != 0) {
        error_input(error, "not a saved theory");
        return NULL;
    }
    if (json_integer_value(version) != SAVED_VERSION) {
        error_input(error, "the theory has format version %lld, but this program reads version %d",
                    json_integer_value(version), SAVED_VERSION);
        return NULL;
    }
    if (!saved_unpack(tree, error, "{ss so so}", "reasoner", &name, "model", &model, "schema",
                      &concepts))
        return NULL;
    g_autoptr(Schema) schema = schema_from_json(concepts, error);
    if (!schema)
        return NULL;
    for (const struct reasoner_kind *const *kind = reasoner_kinds; *kind; kind++)
        if (strcmp((*kind)->name, name) == 0)
            return theory_create(*kind, schema, (*kind)->load(schema, model, error));
    error_input(error, "'%s' is no reasoner whose theories can be loaded", name);
    return NULL;
}

struct theory *theory_load(const char *path, GError **error)
{
    g_autoptr(json_t) tree = tree_load(path, SAVED_LIMIT, 0, error);
    if (!tree) {
        g_prefix_error(error, "not a saved theory: ");
        return NULL;
    }
    struct theory *theory = from_tree(tree, error);
    if (!theory)
        g_prefix_error(error, "%s: ", path);
    return theory;
}

struct theory *theory_from_rule(const struct schema *schema, const char *text, GError **error)
{
    g_autoptr(Rule) rule = rule_parse(schema, text, error);
    if (!rule)
        return NULL;
    g_autoptr(json_t) model = json_pack("{ss}", "rule", text);
    return theory_create(&reasoner_ilp, schema, reasoner_ilp.load(schema, model, error));
}
