#include "logic/facts_scene.h"

#include <math.h>

#include "logic/facts_text.h"

struct scene_reader {
    struct facts *facts;
    GPtrArray *images; /* of each scene */
    GPtrArray *keys;   /* of each concept */
    bool mentioned[SCHEMA_MAX_CONCEPTS];
};

struct scene_reader *scene_reader_create(const struct schema *schema)
{
    struct scene_reader *reader = g_new0(struct scene_reader, 1);
    reader->facts = facts_create(schema);
    reader->images = g_ptr_array_new_with_free_func(g_free);
    reader->keys = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < schema->concept_count; i++) {
        const char *name = schema->concepts[i].name;
        g_ptr_array_add(reader->keys, g_strconcat(facts_text_key_prefix(name), name, NULL));
    }
    return reader;
}

void scene_reader_destroy(struct scene_reader *reader)
{
    if (!reader)
        return;
    facts_destroy(reader->facts);
    g_clear_pointer(&reader->images, g_ptr_array_unref);
    g_ptr_array_unref(reader->keys);
    g_free(reader);
}

/* Leaves *number alone if the value is absent. */
static bool read_number(const struct json_node *value, const char *name, float *number,
                        GError **error)
{
    if (node_is_absent(value))
        return true;
    double exact = value->kind == NODE_NUMBER ? g_ascii_strtod(value->text, NULL) : INFINITY;
    if (fabs(exact) > G_MAXFLOAT)
        return error_input(error, "'%s' must be a number", name);
    *number = (float)exact;
    return true;
}

static bool read_probability(const struct json_node *value, const char *name, float *number,
                             GError **error)
{
    if (!read_number(value, name, number, error))
        return false;
    if (*number < 0 || *number > 1.001f)
        return error_input(error, "'%s' is %g, but a probability is from 0 to 1", name, *number);
    *number = MIN(*number, 1);
    return true;
}

static int find_value(const struct schema_concept *entry, const char *name, GError **error)
{
    int value = schema_find_value(entry, name);
    if (value < 0)
        error_unknown(error, entry->name, name, (const char *const *)entry->values);
    return value;
}

/* Reads a distribution into `cells`; what it leaves over is shared by the values it omits. */
static bool read_distribution(const struct schema_concept *entry, const struct json_node *given,
                              float *cells, GError **error)
{
    float sum = 0;
    int omitted = entry->width - (int)given->count;
    if (given->kind != NODE_OBJECT)
        return error_input(error, "the probabilities of '%s' must map values to numbers",
                           entry->name);
    for (int value = 0; value < entry->width; value++)
        cells[value] = -1;
    NODE_EACH (share, NODE_OBJECT, given) {
        int value = find_value(entry, share->key, error);
        float probability = 0;
        if (value < 0 || !read_probability(share, share->key, &probability, error))
            return false;
        sum += cells[value] = probability;
    }
    if (sum > 1.1f)
        return error_input(error, "the probabilities of '%s' add up to %g", entry->name, sum);
    for (int value = 0; value < entry->width; value++)
        if (cells[value] < 0)
            cells[value] = MAX(1 - sum, 0) / (float)MAX(omitted, 1);
    return true;
}

/* A value may also be written as a whole number or a truth value. */
static bool read_categorical(const struct schema_concept *entry, const struct json_node *given,
                             const struct json_node *distribution, float *row, GError **error)
{
    float *cells = row + entry->column;
    if (!node_is_absent(distribution) && !read_distribution(entry, distribution, cells, error))
        return false;
    if (node_is_absent(given))
        return true;
    int value = find_value(entry, given->text, error), likeliest = facts_value(entry, row);
    if (value < 0)
        return false;
    if (likeliest < 0) {
        cells[value] = 1;
    } else if (likeliest != value) {
        if (cells[value] < cells[likeliest])
            return error_input(error, "'%s' is '%s', but its probabilities favour '%s'",
                               entry->name, given->text, entry->values[likeliest]);
        cells[likeliest] *= 0.9999f; /* a tie, made by rounding */
    }
    return true;
}

static bool read_position(const char *key, const struct json_node *given, float *cells,
                          GError **error)
{
    static const char *const names[] = {"x", "y", "spread"};
    cells[POSITION_X] = cells[POSITION_Y] = NAN;
    if (node_is_absent(given))
        return true;
    const struct json_node *number = NULL;
    for (int i = 0; i < POSITION_COLUMNS; i++) {
        number = given->kind == NODE_ARRAY && i != POSITION_SPREAD
                     ? node_next(given, NODE_ARRAY, number)
                     : node_member(given, names[i]);
        if (!read_number(number, key, &cells[i], error))
            return false;
    }
    if (isnan(cells[POSITION_X] + cells[POSITION_Y]) || cells[POSITION_SPREAD] < 0)
        return error_input(error, "'%s' must be [x, y] or {\"x\", \"y\", \"spread\"}", key);
    return true;
}

static bool read_concepts(struct scene_reader *reader, enum concept_scope scope,
                          const struct json_node *tree, float *row, GError **error)
{
    const struct schema *schema = reader->facts->schema;
    const struct json_node *probabilities = node_member(tree, "probabilities");
    for (int i = 0; i < schema->concept_count; i++) {
        const struct schema_concept *entry = &schema->concepts[i];
        if (entry->scope != scope)
            continue;
        const char *key = reader->keys->pdata[i];
        const struct json_node *given = node_member(tree, key),
                               *distribution = node_member(probabilities, key);
        reader->mentioned[i] |= given || distribution;
        if (entry->kind == CONCEPT_NUMERIC)
            row[entry->column] = NAN;
        bool read = entry->kind == CONCEPT_CATEGORICAL
                        ? read_categorical(entry, given, distribution, row, error)
                    : entry->kind == CONCEPT_NUMERIC
                        ? read_number(given, key, row + entry->column, error)
                        : read_position(key, given, row + entry->column, error);
        if (!read)
            return false;
    }
    return true;
}

static bool read_object(struct scene_reader *reader, const struct json_node *tree, float *row,
                        GError **error)
{
    if (tree->kind != NODE_OBJECT)
        return error_input(error, "expected a JSON object");
    row[OBJECT_PRESENCE] = 1;
    row[OBJECT_X] = row[OBJECT_Y] = NAN;
    return read_probability(node_member(tree, "presence"), "presence", row + OBJECT_PRESENCE,
                            error) &&
           read_number(node_member(tree, "x"), "x", row + OBJECT_X, error) &&
           read_number(node_member(tree, "y"), "y", row + OBJECT_Y, error) &&
           read_concepts(reader, CONCEPT_OF_OBJECT, tree, row, error);
}

bool scene_reader_add(struct scene_reader *reader, const struct json_node *tree, GError **error)
{
    const struct json_node *objects = node_member(tree, "objects"),
                           *concepts = node_member(tree, "concepts");
    const char *image = node_string(node_member(tree, "image"));
    if (!image)
        return error_input(error, "expected a JSON object whose 'image' is a path");
    if ((!objects && !concepts) || !(node_is_absent(objects) || objects->kind == NODE_ARRAY) ||
        !(node_is_absent(concepts) || concepts->kind == NODE_OBJECT))
        return error_input(error, "expected a list 'objects' or an object 'concepts'");
    int count = objects ? (int)objects->count : 0, i = 0;
    if (count > FACTS_MAX_OBJECTS)
        return error_input(error, "the scene has %d objects; the limit is %d", count,
                           FACTS_MAX_OBJECTS);
    size_t scene = facts_add_scene(reader->facts, count);
    g_ptr_array_add(reader->images, g_strdup(image));
    NODE_EACH (object, NODE_ARRAY, objects) {
        if (!read_object(reader, object, facts_object(reader->facts, scene, i++), error)) {
            g_prefix_error(error, "object %d: ", i);
            return false;
        }
    }
    return read_concepts(reader, CONCEPT_OF_IMAGE, concepts, facts_image(reader->facts, scene),
                         error);
}

void scene_reader_absorb(struct scene_reader *reader, struct scene_reader *later)
{
    for (size_t scene = 0; scene < later->facts->scene_count; scene++)
        facts_copy_scene(reader->facts, later->facts, scene);
    g_ptr_array_extend_and_steal(reader->images, g_steal_pointer(&later->images));
    for (int i = 0; i < reader->facts->schema->concept_count; i++)
        reader->mentioned[i] |= later->mentioned[i];
}

struct facts *scene_reader_finish(struct scene_reader *reader, const bool *needed,
                                  GPtrArray *images, GError **error)
{
    const struct facts *facts = reader->facts;
    if (facts->scene_count == 0) {
        error_input(error, "the file holds no scenes");
        return NULL;
    }
    for (int i = 0; i < facts->schema->concept_count; i++) {
        const struct schema_concept *entry = &facts->schema->concepts[i];
        if ((needed ? needed[i] : entry->kind != CONCEPT_POSITION) && !reader->mentioned[i] &&
            (entry->scope == CONCEPT_OF_IMAGE || facts->object_count > 0)) {
            error_input(error, "no line gives '%s' (write null where it is unknown)",
                        (const char *)reader->keys->pdata[i]);
            return NULL;
        }
    }
    if (images)
        g_ptr_array_extend_and_steal(images, g_steal_pointer(&reader->images));
    return g_steal_pointer(&reader->facts);
}
