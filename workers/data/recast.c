#include "workers/data/recast.h"

#include <math.h>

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

/* Where a column of the new rows comes from: a column of the old ones, or one of these. */
enum { FROM_ZERO = -1, FROM_NAN = -2 };

static int *map_columns(const struct schema *from, const struct schema *to,
                        enum concept_scope scope)
{
    int *sources = g_new0(int, to->object_width + to->image_width);
    for (int column = 0; scope == CONCEPT_OF_OBJECT && column < OBJECT_FIXED_COLUMNS; column++)
        sources[column] = column;
    for (int i = 0; i < to->concept_count; i++) {
        const struct schema_concept *entry = &to->concepts[i];
        int index = schema_find(from, entry->name);
        const struct schema_concept *old = index < 0 ? NULL : &from->concepts[index];
        bool matches = old && old->kind == entry->kind && old->scope == scope;
        bool categorical = entry->kind == CONCEPT_CATEGORICAL;
        for (int j = 0; entry->scope == scope && j < entry->width; j++) {
            int offset = !matches ? -1 : categorical ? schema_find_value(old, entry->values[j]) : j;
            sources[entry->column + j] = offset >= 0   ? old->column + offset
                                         : categorical ? FROM_ZERO
                                                       : FROM_NAN;
        }
    }
    return sources;
}

static void copy_row(float *row, int width, const float *old, const int *sources)
{
    for (int column = 0; column < width; column++)
        row[column] = sources[column] >= 0          ? old[sources[column]]
                      : sources[column] == FROM_NAN ? NAN
                                                    : 0;
}

struct facts *recast_facts(const struct facts *source, const struct schema *schema)
{
    g_autofree int *of_object = map_columns(source->schema, schema, CONCEPT_OF_OBJECT);
    g_autofree int *of_image = map_columns(source->schema, schema, CONCEPT_OF_IMAGE);
    struct facts *facts = facts_create(schema);
    for (size_t scene = 0; scene < source->scene_count; scene++) {
        int objects = recast_has_objects(schema) ? facts_objects_in(source, scene) : 0;
        facts_add_scene(facts, objects);
        copy_row(facts_image(facts, scene), schema->image_width, facts_image(source, scene),
                 of_image);
        for (int i = 0; i < objects; i++)
            copy_row(facts_object(facts, scene, i), schema->object_width,
                     facts_object(source, scene, i), of_object);
    }
    return facts;
}
