#include "logic/facts_recast.h"

#include <math.h>

/* Where a column of the new rows comes from: a column of the old ones, or one of these. */
enum { FROM_ZERO = -1, FROM_NAN = -2 };

static int *map_columns(const struct schema *from, const struct schema *to, const bool *wanted,
                        enum concept_scope scope)
{
    int *sources = g_new0(int, to->object_width + to->image_width);
    for (int column = 0; scope == CONCEPT_OF_OBJECT && column < OBJECT_FIXED_COLUMNS; column++)
        sources[column] = column;
    for (int i = 0; i < to->concept_count; i++) {
        const struct schema_concept *entry = &to->concepts[i];
        int index = schema_find(from, entry->name);
        const struct schema_concept *old = index < 0 ? NULL : &from->concepts[index];
        bool left_out = wanted && !wanted[i];
        bool matches = !left_out && old && old->kind == entry->kind && old->scope == scope;
        bool categorical = entry->kind == CONCEPT_CATEGORICAL;
        for (int j = 0; entry->scope == scope && j < entry->width; j++) {
            int offset = !matches ? -1 : categorical ? schema_find_value(old, entry->values[j]) : j;
            sources[entry->column + j] = offset >= 0               ? old->column + offset
                                         : categorical || left_out ? FROM_ZERO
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

struct facts *facts_carry(const struct facts *source, const struct schema *schema,
                          const bool *wanted, bool with_objects)
{
    g_autofree int *of_object = map_columns(source->schema, schema, wanted, CONCEPT_OF_OBJECT);
    g_autofree int *of_image = map_columns(source->schema, schema, wanted, CONCEPT_OF_IMAGE);
    struct facts *facts = facts_create(schema);
    for (size_t scene = 0; scene < source->scene_count; scene++) {
        int objects = with_objects ? facts_objects_in(source, scene) : 0;
        facts_add_scene(facts, objects);
        copy_row(facts_image(facts, scene), schema->image_width, facts_image(source, scene),
                 of_image);
        for (int i = 0; i < objects; i++)
            copy_row(facts_object(facts, scene, i), schema->object_width,
                     facts_object(source, scene, i), of_object);
    }
    return facts;
}

static bool check_fit(const struct schema *source, const struct schema_concept *entry,
                      GError **error)
{
    int index = schema_find(source, entry->name);
    const struct schema_concept *given = index < 0 ? NULL : &source->concepts[index];
    if (!given || given->kind != entry->kind || given->scope != entry->scope)
        return error_input(error, "there is no concept '%s' of the same kind", entry->name);
    for (int i = 0; entry->kind == CONCEPT_CATEGORICAL && i < given->width; i++)
        if (schema_find_value(entry, given->values[i]) < 0)
            return error_unknown(error, entry->name, given->values[i],
                                 (const char *const *)entry->values);
    return true;
}

struct facts *facts_recast(const struct facts *source, const struct schema *schema,
                           const bool *needed, GError **error)
{
    for (int i = 0; i < schema->concept_count; i++)
        if (needed[i] && !check_fit(source->schema, &schema->concepts[i], error))
            return NULL;
    return facts_carry(source, schema, needed, true);
}
