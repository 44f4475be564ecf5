#include "workers/perception/diagnostics/describe.h"

#include "workers/perception/diagnostics/matching.h"

json_t *describe_concept(const struct schema *schema, int concept)
{
    g_autoptr(Schema) alone = schema_create();
    const struct schema_concept *entry = &schema->concepts[concept];
    schema_add_concept(alone, entry->name, entry->kind, entry->scope,
                       entry->kind == CONCEPT_CATEGORICAL ? (const char *const *)entry->values
                                                          : NULL);
    g_autoptr(json_t) tree = schema_to_json(alone);
    json_t *own = json_array_get(json_object_get(tree, "concepts"), 0);
    return json_pack("{sO sO sO sO}", "name", json_object_get(own, "name"), "scope",
                     json_object_get(own, "of"), "kind", json_object_get(own, "kind"), "values",
                     json_object_get(own, "values"));
}

char *describe_value(const struct schema_concept *entry, const float *row)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    if (entry->kind == CONCEPT_POSITION || !matching_knows(entry, row))
        return NULL;
    return g_strdup(entry->kind == CONCEPT_CATEGORICAL
                        ? entry->values[facts_value(entry, row)]
                        : g_ascii_formatd(digits, sizeof digits, "%.4g", row[entry->column]));
}
