#include "logic/facts_recast.h"

/* Sets, for each source column of the concept, the column that it goes to. */
static bool map_concept(const struct schema *source, const struct schema_concept *entry,
                        int *targets, GError **error)
{
    int index = schema_find(source, entry->name);
    const struct schema_concept *given = index < 0 ? NULL : &source->concepts[index];
    if (!given || given->kind != entry->kind || given->scope != entry->scope)
        return error_input(error, "there is no concept '%s' of the same kind", entry->name);
    for (int i = 0; i < given->width; i++) {
        int offset =
            entry->kind == CONCEPT_CATEGORICAL ? schema_find_value(entry, given->values[i]) : i;
        if (offset < 0)
            return error_unknown(error, entry->name, given->values[i],
                                 (const char *const *)entry->values);
        targets[given->column + i] = entry->column + offset;
    }
    return true;
}

static void copy_row(float *row, const float *source, const int *targets, int width)
{
    for (int column = 0; column < width; column++)
        if (targets[column] >= 0)
            row[targets[column]] = source[column];
}

struct facts *facts_recast(const struct facts *source, const struct schema *schema,
                           const bool *needed, GError **error)
{
    int object_width = source->schema->object_width, image_width = source->schema->image_width;
    g_autofree int *targets = g_new(int, object_width + image_width);
    for (int column = 0; column < object_width + image_width; column++)
        targets[column] = column < OBJECT_FIXED_COLUMNS ? column : -1;
    for (int i = 0; i < schema->concept_count; i++) {
        const struct schema_concept *entry = &schema->concepts[i];
        int *own = entry->scope == CONCEPT_OF_OBJECT ? targets : targets + object_width;
        if (needed[i] && !map_concept(source->schema, entry, own, error))
            return NULL;
    }
    struct facts *facts = facts_create(schema);
    for (size_t scene = 0; scene < source->scene_count; scene++) {
        facts_add_scene(facts, facts_objects_in(source, scene));
        copy_row(facts_image(facts, scene), facts_image(source, scene), targets + object_width,
                 image_width);
        for (int object = 0; object < facts_objects_in(source, scene); object++)
            copy_row(facts_object(facts, scene, object), facts_object(source, scene, object),
                     targets, object_width);
    }
    return facts;
}
