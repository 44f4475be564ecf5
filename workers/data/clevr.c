#include "workers/data/clevr.h"

static const struct {
    const char *name;
    const char *values[CLEVR_COLORS + 1];
} attributes[CLEVR_ATTRIBUTES] = {
    {"shape", {"cube", "sphere", "cylinder"}},
    {"color", {"gray", "red", "blue", "green", "brown", "purple", "cyan", "yellow"}},
    {"size", {"small", "large"}},
    {"material", {"rubber", "metal"}},
};

static const struct {
    const char *name;
    float direction[2];
} relations[] = {
    {"left", {-CLEVR_RIGHT_X, -CLEVR_RIGHT_Y}},
    {"right", {CLEVR_RIGHT_X, CLEVR_RIGHT_Y}},
    {"front", {CLEVR_RIGHT_Y, -CLEVR_RIGHT_X}},
    {"behind", {-CLEVR_RIGHT_Y, CLEVR_RIGHT_X}},
};

static const float relation_margin = 0.2f;

struct schema *clevr_schema(void)
{
    struct schema *schema = schema_create();
    for (int i = 0; i < CLEVR_ATTRIBUTES; i++)
        schema_add_concept(schema, attributes[i].name, CONCEPT_CATEGORICAL, CONCEPT_OF_OBJECT,
                           attributes[i].values);
    schema_add_concept(schema, "position", CONCEPT_POSITION, CONCEPT_OF_OBJECT, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(relations); i++)
        schema_add_relation(schema, relations[i].name, CLEVR_POSITION, relations[i].direction,
                            relation_margin);
    return schema;
}

void clevr_add_scene(struct facts *facts, const struct clevr_object *objects, int count, int width,
                     int height)
{
    const struct schema_concept *concepts = facts->schema->concepts;
    size_t scene = facts_add_scene(facts, count);
    for (int i = 0; i < count; i++) {
        float *row = facts_object(facts, scene, i);
        row[OBJECT_PRESENCE] = 1;
        row[OBJECT_X] = objects[i].column / (float)width;
        row[OBJECT_Y] = objects[i].row / (float)height;
        for (int attribute = 0; attribute < CLEVR_ATTRIBUTES; attribute++)
            row[concepts[attribute].column + objects[i].values[attribute]] = 1;
        row[concepts[CLEVR_POSITION].column + POSITION_X] = objects[i].x;
        row[concepts[CLEVR_POSITION].column + POSITION_Y] = objects[i].y;
    }
}
