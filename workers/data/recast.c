#include "workers/data/recast.h"

#include <math.h>

#include "logic/facts_recast.h"

struct schema *recast_schema(const struct schema *schema, const bool *kept)
{
    struct schema *narrowed = schema_create();
    for (int i = 0; i < schema->concept_count; i++) {
        const struct schema_concept *entry = &schema->concepts[i];
        if (kept[i])
            schema_add_concept(narrowed, entry->name, entry->kind, entry->scope,
                               (const char *const *)entry->values);
    }
    for (int i = 0; i < schema->relation_count; i++) {
        const struct schema_relation *relation = &schema->relations[i];
        int position = schema_find(narrowed, schema->concepts[relation->position].name);
        if (position >= 0)
            schema_add_relation(narrowed, relation->name, position, relation->direction,
                                relation->margin);
    }
    return narrowed;
}

bool recast_has_objects(const struct schema *schema)
{
    return schema->object_width > OBJECT_FIXED_COLUMNS;
}

bool recast_is_known(const struct schema_concept *entry, const float *row)
{
    return entry->kind == CONCEPT_CATEGORICAL ? facts_value(entry, row) >= 0
                                              : !isnan(row[entry->column]);
}

struct facts *recast_facts(const struct facts *source, const struct schema *schema)
{
    return facts_carry(source, schema, NULL, recast_has_objects(schema));
}
