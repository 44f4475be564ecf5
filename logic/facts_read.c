/* Reads scenes from JSON Lines, as `perceive` or a user's own model wrote them.
 *
 * With a schema the file is read once, a line at a time. Without one it is read a first time to
 * collect the concepts, and kept in memory if it cannot be read again.
 */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/json_view.h"
#include "logic/facts_text.h"

struct reader {
    struct facts *facts;
    GPtrArray *images;
    GPtrArray *keys; /* of each concept */
    bool mentioned[SCHEMA_MAX_CONCEPTS];
};

/* A concept met in a file that comes without a schema. */
struct found_concept {
    char *key;
    enum concept_kind kind;
    enum concept_scope scope;
    GPtrArray *values;
};

typedef bool scene_visitor(void *context, const struct json_node *scene, GError **error);

static bool is_absent(const struct json_node *value)
{
    return !value || value->kind == NODE_NULL;
}

/* Leaves *number alone if the value is absent. */
static bool read_number(const struct json_node *value, const char *name, float *number,
                        GError **error)
{
    if (is_absent(value))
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
    if (!is_absent(distribution) && !read_distribution(entry, distribution, cells, error))
        return false;
    if (is_absent(given))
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
    if (is_absent(given))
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

static bool read_concepts(struct reader *reader, enum concept_scope scope,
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

static bool read_object(struct reader *reader, const struct json_node *tree, float *row,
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

static bool read_scene(void *context, const struct json_node *tree, GError **error)
{
    struct reader *reader = context;
    const struct json_node *objects = node_member(tree, "objects"),
                           *concepts = node_member(tree, "concepts");
    const char *image = node_string(node_member(tree, "image"));
    if (!image)
        return error_input(error, "expected a JSON object whose 'image' is a path");
    if ((!objects && !concepts) || !(is_absent(objects) || objects->kind == NODE_ARRAY) ||
        !(is_absent(concepts) || concepts->kind == NODE_OBJECT))
        return error_input(error, "expected a list 'objects' or an object 'concepts'");
    int count = objects ? (int)objects->count : 0, i = 0;
    if (count > FACTS_MAX_OBJECTS)
        return error_input(error, "the scene has %d objects; the limit is %d", count,
                           FACTS_MAX_OBJECTS);
    size_t scene = facts_add_scene(reader->facts, count);
    if (reader->images)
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

static void found_concept_free(void *data)
{
    struct found_concept *found = data;
    g_free(found->key);
    g_ptr_array_unref(found->values);
    g_free(found);
}

static gboolean same_name(const void *a, const void *b)
{
    return g_ascii_strcasecmp(a, b) == 0;
}

static gboolean has_key(const void *found, const void *key)
{
    return same_name(((const struct found_concept *)found)->key, key);
}

static struct found_concept *note_concept(GPtrArray *concepts, const char *key,
                                          enum concept_kind kind, enum concept_scope scope)
{
    unsigned index = concepts->len;
    if (!g_ptr_array_find_with_equal_func(concepts, key, has_key, &index)) {
        struct found_concept seen = {g_strdup(key), kind, scope,
                                     g_ptr_array_new_null_terminated(0, g_free, true)};
        g_ptr_array_add(concepts, g_memdup2(&seen, sizeof seen));
    }
    return concepts->pdata[index];
}

static void note_value(struct found_concept *found, const char *value)
{
    if (found->kind == CONCEPT_CATEGORICAL &&
        !g_ptr_array_find_with_equal_func(found->values, value, same_name, NULL))
        g_ptr_array_add(found->values, g_strdup(value));
}

static bool check_limits(const GPtrArray *concepts, const struct found_concept *found,
                         GError **error)
{
    return (concepts->len <= SCHEMA_MAX_CONCEPTS && found->values->len <= SCHEMA_MAX_VALUES) ||
           error_input(error, "'%s' passes the limit of %d concepts of %d values each", found->key,
                       SCHEMA_MAX_CONCEPTS, SCHEMA_MAX_VALUES);
}

static bool note_concepts(GPtrArray *concepts, enum concept_scope scope,
                          const struct json_node *tree, GError **error)
{
    NODE_EACH (given, NODE_OBJECT, tree) {
        if (*facts_text_key_prefix(given->key) || is_absent(given) || given->kind == NODE_ARRAY ||
            (given->kind == NODE_OBJECT && !node_member(given, "x")))
            continue;
        enum concept_kind kind = given->kind == NODE_NUMBER   ? CONCEPT_NUMERIC
                                 : given->kind == NODE_OBJECT ? CONCEPT_POSITION
                                                              : CONCEPT_CATEGORICAL;
        struct found_concept *found = note_concept(concepts, given->key, kind, scope);
        if (kind == CONCEPT_CATEGORICAL)
            note_value(found, given->text);
        if (!check_limits(concepts, found, error))
            return false;
    }
    NODE_EACH (given, NODE_OBJECT, node_member(tree, "probabilities")) {
        struct found_concept *found = NULL;
        NODE_EACH (share, NODE_OBJECT, given) {
            found = found ? found : note_concept(concepts, given->key, CONCEPT_CATEGORICAL, scope);
            note_value(found, share->key);
            if (!check_limits(concepts, found, error))
                return false;
        }
    }
    return true;
}

static bool note_scene(void *concepts, const struct json_node *tree, GError **error)
{
    NODE_EACH (object, NODE_ARRAY, node_member(tree, "objects"))
        if (!note_concepts(concepts, CONCEPT_OF_OBJECT, object, error))
            return false;
    return note_concepts(concepts, CONCEPT_OF_IMAGE, node_member(tree, "concepts"), error);
}

/* Returns false at the end of the file. Stops early in a line that is too long. */
static bool next_line(FILE *file, GString *line)
{
    g_string_truncate(line, 0);
    for (int byte; line->len <= FACTS_MAX_LINE && (byte = getc_unlocked(file)) != EOF;) {
        g_string_append_c(line, (char)byte);
        if (byte == '\n')
            break;
    }
    return line->len > 0;
}

static bool visit_line(struct json_view *view, const GString *line, scene_visitor *visit,
                       void *context, GError **error)
{
    size_t start = file_mark_size(line->str);
    if (line->len > FACTS_MAX_LINE)
        return error_input(error, "the line is longer than %d MiB", FACTS_MAX_LINE >> 20);
    if (start + strspn(line->str + start, " \t\r\n") == line->len)
        return true;
    g_autoptr(GError) fault = NULL;
    const struct json_node *tree =
        json_view_parse(view, line->str + start, line->len - start, &fault);
    if (!tree)
        return error_input(error, "%s (expected one JSON object a line, in UTF-8)", fault->message);
    return visit(context, tree, error);
}

/* Also appends the file's text to `copy`, unless that is NULL. */
static bool visit_file(FILE *file, const char *path, scene_visitor *visit, void *context,
                       GString *copy, GError **error)
{
    g_autoptr(GString) line = g_string_new(NULL);
    g_autoptr(JsonView) view = json_view_create();
    for (size_t number = 1; next_line(file, line); number++) {
        if (!visit_line(view, line, visit, context, error)) {
            g_prefix_error(error, "%s:%zu: ", path, number);
            return false;
        }
        if (copy)
            g_string_append_len(copy, line->str, (gssize)line->len);
    }
    return !ferror(file) || error_errno(error, ERROR_INPUT, path);
}

static struct facts *read_table(FILE *file, const char *path, const struct schema *schema,
                                const bool *needed, GPtrArray *images, GError **error)
{
    g_autoptr(Facts) facts = facts_create(schema);
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < schema->concept_count; i++) {
        const char *name = schema->concepts[i].name;
        g_ptr_array_add(keys, g_strconcat(facts_text_key_prefix(name), name, NULL));
    }
    struct reader reader = {facts, images, keys, {false}};
    if (!visit_file(file, path, read_scene, &reader, NULL, error))
        return NULL;
    if (facts->scene_count == 0) {
        error_input(error, "%s: the file holds no scenes", path);
        return NULL;
    }
    for (int i = 0; i < schema->concept_count; i++) {
        const struct schema_concept *entry = &schema->concepts[i];
        if ((needed ? needed[i] : entry->kind != CONCEPT_POSITION) && !reader.mentioned[i] &&
            (entry->scope == CONCEPT_OF_IMAGE || facts->object_count > 0)) {
            error_input(error, "%s: no line gives '%s' (write null where it is unknown)", path,
                        (const char *)keys->pdata[i]);
            return NULL;
        }
    }
    return g_steal_pointer(&facts);
}

static struct facts *read_without_schema(FILE *file, const char *path, GPtrArray *images,
                                         GError **error)
{
    g_autoptr(GPtrArray) concepts = g_ptr_array_new_with_free_func(found_concept_free);
    off_t start = ftello(file);
    g_autoptr(GString) text = start < 0 ? g_string_new(NULL) : NULL;
    if (!visit_file(file, path, note_scene, concepts, text, error))
        return NULL;
    g_autoptr(Schema) schema = schema_create();
    for (unsigned i = 0; i < concepts->len; i++) {
        const struct found_concept *found = concepts->pdata[i];
        const char *dot = strchr(found->key, '.');
        bool prefixed = g_str_has_prefix(found->key, "concept.") && *facts_text_key_prefix(dot + 1);
        schema_add_concept(schema, prefixed ? dot + 1 : found->key, found->kind, found->scope,
                           (const char *const *)found->values->pdata);
    }
    if (!text) {
        fseeko(file, start, SEEK_SET);
        return read_table(file, path, schema, NULL, images, error);
    }
    g_string_append_c(text, '\n');
    FILE *again = fmemopen(text->str, text->len, "r");
    struct facts *facts = read_table(again, path, schema, NULL, images, error);
    fclose(again);
    return facts;
}

struct facts *facts_text_read(const char *path, const struct schema *schema, const bool *needed,
                              GPtrArray *images, GError **error)
{
    bool piped = strcmp(path, "-") == 0;
    FILE *file = piped ? stdin : fopen(path, "re");
    if (!file) {
        error_errno(error, ERROR_INPUT, path);
        return NULL;
    }
    const char *name = piped ? "standard input" : path;
    struct facts *facts = schema ? read_table(file, name, schema, needed, images, error)
                                 : read_without_schema(file, name, images, error);
    if (!piped)
        fclose(file);
    return facts;
}
