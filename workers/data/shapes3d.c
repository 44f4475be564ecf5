#include "workers/data/shapes3d.h"

#include "workers/data/words.h"

enum { SHAPE, COLOR, SIZE, SCALE, FLOOR, WALL };

struct schema *shapes3d_schema(void)
{
    const char *const *hues =
        WORDS("red", "orange", "lime", "green", "mint", "cyan", "azure", "blue", "purple", "pink");
    struct schema *schema = schema_create();
    schema_add_concept(schema, "shape", CONCEPT_CATEGORICAL, CONCEPT_OF_OBJECT,
                       WORDS("cube", "cylinder", "sphere", "capsule"));
    schema_add_concept(schema, "color", CONCEPT_CATEGORICAL, CONCEPT_OF_OBJECT, hues);
    schema_add_concept(schema, "size", CONCEPT_CATEGORICAL, CONCEPT_OF_OBJECT,
                       WORDS("small", "large"));
    schema_add_concept(schema, "scale", CONCEPT_NUMERIC, CONCEPT_OF_OBJECT, NULL);
    schema_add_concept(schema, "floor", CONCEPT_CATEGORICAL, CONCEPT_OF_IMAGE, hues);
    schema_add_concept(schema, "wall", CONCEPT_CATEGORICAL, CONCEPT_OF_IMAGE, hues);
    return schema;
}

void shapes3d_add_scene(struct facts *facts, const struct shapes3d_scene *scene)
{
    const struct schema_concept *concepts = facts->schema->concepts;
    size_t index = facts_add_scene(facts, 1);
    float *object = facts_object(facts, index, 0), *image = facts_image(facts, index);
    object[OBJECT_PRESENCE] = 1;
    object[OBJECT_X] = scene->x;
    object[OBJECT_Y] = scene->y;
    object[concepts[SHAPE].column + scene->shape] = 1;
    object[concepts[COLOR].column + scene->color] = 1;
    object[concepts[SIZE].column + (scene->scale > 1)] = 1;
    object[concepts[SCALE].column] = scene->scale;
    image[concepts[FLOOR].column + scene->floor] = 1;
    image[concepts[WALL].column + scene->wall] = 1;
}
