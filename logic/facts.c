#include "logic/facts.h"

#include <math.h>
#include <string.h>

static void reserve(struct facts *facts, size_t scenes, size_t objects)
{
    if (scenes > facts->scene_room) {
        facts->scene_room = 2 * scenes;
        facts->first = g_renew(uint32_t, facts->first, facts->scene_room + 1);
        facts->images =
            g_renew(float, facts->images, facts->scene_room * facts->schema->image_width + 1);
    }
    if (objects > facts->object_room) {
        facts->object_room = 2 * objects;
        facts->objects =
            g_renew(float, facts->objects, facts->object_room * facts->schema->object_width);
    }
}

struct facts *facts_create(const struct schema *schema)
{
    struct facts *facts = g_new0(struct facts, 1);
    facts->schema = schema_ref(schema);
    reserve(facts, 1, 1);
    facts->first[0] = 0;
    return facts;
}

void facts_destroy(struct facts *facts)
{
    if (!facts)
        return;
    schema_unref(facts->schema);
    g_free(facts->first);
    g_free(facts->objects);
    g_free(facts->images);
    g_free(facts);
}

size_t facts_add_scene(struct facts *facts, int objects)
{
    g_assert(objects >= 0 && objects <= FACTS_MAX_OBJECTS);
    size_t scene = facts->scene_count++;
    facts->object_count += objects;
    reserve(facts, facts->scene_count, facts->object_count);
    facts->first[scene + 1] = (uint32_t)facts->object_count;
    memset(facts_object(facts, scene, 0), 0, sizeof(float) * objects * facts->schema->object_width);
    memset(facts_image(facts, scene), 0, sizeof(float) * facts->schema->image_width);
    return scene;
}

void facts_copy_scene(struct facts *facts, const struct facts *source, size_t scene)
{
    int objects = facts_objects_in(source, scene);
    size_t copy = facts_add_scene(facts, objects);
    memcpy(facts_object(facts, copy, 0), facts_object(source, scene, 0),
           sizeof(float) * objects * facts->schema->object_width);
    memcpy(facts_image(facts, copy), facts_image(source, scene),
           sizeof(float) * facts->schema->image_width);
}

struct facts *facts_select(const struct facts *source, const uint32_t *scenes, size_t count)
{
    struct facts *facts = facts_create(source->schema);
    for (size_t i = 0; i < count; i++)
        facts_copy_scene(facts, source, scenes[i]);
    return facts;
}

void facts_clear(struct facts *facts)
{
    facts->scene_count = facts->object_count = 0;
}

int facts_value(const struct schema_concept *entry, const float *row)
{
    const float *probabilities = row + entry->column;
    int best = 0;
    for (int value = 1; value < entry->width; value++)
        if (probabilities[value] > probabilities[best])
            best = value;
    return probabilities[best] > (entry->width == 1 ? 0.5f : 0) ? best : -1;
}

float facts_relation(const struct schema *schema, const struct schema_relation *relation,
                     const float *a, const float *b)
{
    int column = schema->concepts[relation->position].column;
    const float *p = a + column, *q = b + column;
    float excess = (p[POSITION_X] - q[POSITION_X]) * relation->direction[0] +
                   (p[POSITION_Y] - q[POSITION_Y]) * relation->direction[1] - relation->margin;
    float spread =
        sqrtf(p[POSITION_SPREAD] * p[POSITION_SPREAD] + q[POSITION_SPREAD] * q[POSITION_SPREAD]);
    if (!(fabsf(excess) < 6 * spread)) /* unknown, exact, or too far to doubt */
        return excess > 0 ? 1.0f : 0.0f;
    return 0.5f * erfcf(-excess / (spread * (float)G_SQRT2));
}

float facts_related(const struct facts *facts, size_t scene, int relation, int a, int b)
{
    const struct schema_relation *entry = &facts->schema->relations[relation];
    const float *row = facts_object(facts, scene, a);
    if (entry->position < 0)
        return a == b ? 0 : row[entry->column + b];
    return a == b ? 0 : facts_relation(facts->schema, entry, row, facts_object(facts, scene, b));
}
