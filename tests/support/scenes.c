#include "tests/support/scenes.h"

#include <string.h>

const char *const scenes_table_rules[] = {
    "exists large red sphere",
    "exists blue sphere and exists yellow cube",
    "exists green metal cylinder or exists yellow rubber cube",
    "exactly 2 metal",
    "all sphere are blue",
    "exists large blue sphere and exists small yellow sphere",
    "exists blue sphere in front of yellow cube",
    NULL};

struct schema *scenes_schema(void)
{
    static const char *const concepts[][10] = {
        {"shape", "cube", "sphere", "cylinder"},
        {"color", "gray", "red", "blue", "green", "brown", "purple", "cyan", "yellow"},
        {"size", "small", "large"},
        {"material", "rubber", "metal"}};
    static const char *const relations[] = {"left", "right", "front", "behind"};
    static const float directions[][2] = {{-1, 0}, {1, 0}, {0, -1}, {0, 1}};
    struct schema *schema = schema_create();
    for (size_t i = 0; i < G_N_ELEMENTS(concepts); i++)
        schema_add_concept(schema, concepts[i][0], CONCEPT_CATEGORICAL, CONCEPT_OF_OBJECT,
                           concepts[i] + 1);
    int position =
        schema_add_concept(schema, "position", CONCEPT_POSITION, CONCEPT_OF_OBJECT, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(relations); i++)
        schema_add_relation(schema, relations[i], position, directions[i], 0.2f);
    return schema;
}

static void fill(const struct schema *schema, enum concept_scope scope, float *row, struct rng *rng)
{
    for (int i = 0; i < schema->concept_count; i++) {
        const struct schema_concept *entry = &schema->concepts[i];
        if (entry->scope != scope)
            continue;
        if (entry->kind == CONCEPT_CATEGORICAL) {
            row[entry->column + rng_below(rng, entry->width)] = 1;
            continue;
        }
        row[entry->column] = rng_between(rng, -3, 3);
        if (entry->kind == CONCEPT_POSITION)
            row[entry->column + POSITION_Y] = rng_between(rng, -3, 3);
    }
}

void scenes_add_random(struct facts *facts, struct rng *rng)
{
    int objects = 3 + (int)rng_below(rng, 8);
    size_t scene = facts_add_scene(facts, objects);
    fill(facts->schema, CONCEPT_OF_IMAGE, facts_image(facts, scene), rng);
    for (int object = 0; object < objects; object++) {
        float *row = facts_object(facts, scene, object);
        row[OBJECT_PRESENCE] = 1;
        row[OBJECT_X] = rng_uniform(rng);
        row[OBJECT_Y] = rng_uniform(rng);
        fill(facts->schema, CONCEPT_OF_OBJECT, row, rng);
    }
}

struct facts *scenes_for_rule(const struct schema *schema, const char *text, size_t count,
                              uint64_t seed, bool **labels)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Rule) rule = rule_parse(schema, text, &error);
    g_assert_no_error(error);
    g_autoptr(Facts) draft = facts_create(schema);
    struct facts *facts = facts_create(schema);
    struct rng rng = rng_keyed(seed, 0, 0);
    *labels = g_new(bool, count);
    for (size_t scene = 0; scene < count; scene++) {
        (*labels)[scene] = scene % 5 == 0;
        do {
            facts_clear(draft);
            scenes_add_random(draft, &rng);
        } while (rule_holds(rule, draft, 0) != (*labels)[scene]);
        facts_copy_scene(facts, draft, 0);
    }
    return facts;
}

typedef void value_change(const struct schema_concept *entry, float *row, float rate,
                          struct rng *rng);

static void change_values(const struct schema *schema, float *row, value_change *change, float rate,
                          struct rng *rng)
{
    for (int i = 0; i < schema->concept_count; i++)
        if (schema->concepts[i].scope == CONCEPT_OF_OBJECT)
            change(&schema->concepts[i], row, rate, rng);
}

static void flip(const struct schema_concept *entry, float *row, float rate, struct rng *rng)
{
    if (entry->kind != CONCEPT_CATEGORICAL || rng_uniform(rng) >= rate)
        return;
    int value = facts_value(entry, row);
    row[entry->column + value] = 0;
    row[entry->column + (value + 1 + rng_below(rng, entry->width - 1)) % entry->width] = 1;
}

struct facts *scenes_flipped(const struct facts *truth, float rate, uint64_t seed)
{
    struct facts *facts = facts_create(truth->schema);
    struct rng rng = rng_keyed(seed, 1, 0);
    for (size_t scene = 0; scene < truth->scene_count; scene++) {
        facts_copy_scene(facts, truth, scene);
        for (int object = 0; object < facts_objects_in(facts, scene); object++)
            change_values(facts->schema, facts_object(facts, scene, object), flip, rate, &rng);
    }
    return facts;
}

/* Each value's doubt is drawn first and then comes true at its own rate, hence the calibration. */
static void blur(const struct schema_concept *entry, float *row, float rate, struct rng *rng)
{
    float *cells = row + entry->column;
    if (entry->kind == CONCEPT_POSITION) {
        cells[POSITION_SPREAD] = 0.1f;
        cells[POSITION_X] += 0.1f * rng_normal(rng);
        cells[POSITION_Y] += 0.1f * rng_normal(rng);
    }
    if (entry->kind != CONCEPT_CATEGORICAL)
        return;
    float doubt = 0.49f * powf(rng_uniform(rng), 0.49f / rate - 1);
    flip(entry, row, doubt, rng);
    for (int value = 0; value < entry->width; value++)
        cells[value] = cells[value] > 0 ? 1 - doubt : doubt / (float)(entry->width - 1);
}

struct facts *scenes_perceived(const struct facts *truth, float rate, uint64_t seed)
{
    const struct schema *schema = truth->schema;
    struct facts *facts = facts_create(schema);
    struct rng rng = rng_keyed(seed, 2, 0);
    for (size_t scene = 0; scene < truth->scene_count; scene++) {
        int objects = facts_objects_in(truth, scene);
        facts_add_scene(facts, objects + 2);
        memcpy(facts_image(facts, scene), facts_image(truth, scene),
               sizeof(float) * schema->image_width);
        for (int object = 0; object < objects + 2; object++) {
            float *row = facts_object(facts, scene, object);
            if (object <= objects)
                memcpy(row, facts_object(truth, scene, object % objects),
                       sizeof(float) * schema->object_width);
            else
                fill(schema, CONCEPT_OF_OBJECT, row, &rng);
            float doubt = rng_uniform(&rng) < rate ? 0.8f * rng_uniform(&rng) : 0.002f;
            row[OBJECT_PRESENCE] = object < objects ? 1 - doubt : doubt;
            change_values(schema, row, blur, rate, &rng);
        }
    }
    return facts;
}
