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

static const float relation_margin = 0.2f;

int clevr_add_position(struct schema *schema, const float right[2])
{
    int position =
        schema_add_concept(schema, "position", CONCEPT_POSITION, CONCEPT_OF_OBJECT, NULL);
    float x = right[0], y = right[1];
    schema_add_relation(schema, "left", position, (float[]){-x, -y}, relation_margin);
    schema_add_relation(schema, "right", position, (float[]){x, y}, relation_margin);
    schema_add_relation(schema, "front", position, (float[]){y, -x}, relation_margin);
    schema_add_relation(schema, "behind", position, (float[]){-y, x}, relation_margin);
    return position;
}

struct schema *clevr_schema(void)
{
    struct schema *schema = schema_create();
    for (int i = 0; i < CLEVR_ATTRIBUTES; i++)
        schema_add_concept(schema, attributes[i].name, CONCEPT_CATEGORICAL, CONCEPT_OF_OBJECT,
                           attributes[i].values);
    clevr_add_position(schema, (float[]){CLEVR_RIGHT_X, CLEVR_RIGHT_Y});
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
