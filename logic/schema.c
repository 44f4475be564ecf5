#include "logic/schema.h"

#include "base/words.h"

static const char *const kind_names[] = {"categorical", "numeric", "position", NULL};
static const char *const scope_names[] = {"object", "image", NULL};

struct schema *schema_create(void)
{
    struct schema *schema = g_atomic_rc_box_new0(struct schema);
    schema->object_width = OBJECT_FIXED_COLUMNS;
    return schema;
}

struct schema *schema_ref(const struct schema *schema)
{
    return g_atomic_rc_box_acquire((struct schema *)schema);
}

static void clear(void *box)
{
    struct schema *schema = box;
    for (int i = 0; i < schema->concept_count; i++) {
        g_free(schema->concepts[i].name);
        g_strfreev(schema->concepts[i].values);
    }
    for (int i = 0; i < schema->relation_count; i++)
        g_free(schema->relations[i].name);
    g_free(schema->concepts);
    g_free(schema->relations);
}

void schema_unref(struct schema *schema)
{
    if (schema)
        g_atomic_rc_box_release_full(schema, clear);
}

int schema_add_concept(struct schema *schema, const char *name, enum concept_kind kind,
                       enum concept_scope scope, const char *const *values)
{
    char **copies = values ? g_strdupv((char **)values) : g_new0(char *, 1);
    int width = kind == CONCEPT_CATEGORICAL ? (int)g_strv_length(copies)
                : kind == CONCEPT_POSITION  ? POSITION_COLUMNS
                                            : 1;
    int *row_width = scope == CONCEPT_OF_OBJECT ? &schema->object_width : &schema->image_width;
    schema->concepts = g_renew(struct schema_concept, schema->concepts, schema->concept_count + 1);
    schema->concepts[schema->concept_count] =
        (struct schema_concept){g_strdup(name), kind, scope, copies, *row_width, width};
    *row_width += width;
    return schema->concept_count++;
}

void schema_add_relation(struct schema *schema, const char *name, int position,
                         const float direction[2], float margin)
{
    schema->relations =
        g_renew(struct schema_relation, schema->relations, schema->relation_count + 1);
    schema->relations[schema->relation_count++] =
        (struct schema_relation){g_strdup(name), position, {direction[0], direction[1]}, margin, 0};
}

void schema_add_listed_relation(struct schema *schema, const char *name, int objects)
{
    schema_add_relation(schema, name, -1, (float[]){0, 0}, 0);
    schema->relations[schema->relation_count - 1].column = schema->object_width;
    schema->object_width += objects;
}

int schema_find(const struct schema *schema, const char *name)
{
    for (int i = 0; i < schema->concept_count; i++)
        if (g_ascii_strcasecmp(schema->concepts[i].name, name) == 0)
            return i;
    return -1;
}

int schema_need(const struct schema *schema, const char *name, const char *what, GError **error)
{
    int index = schema_find(schema, name);
    if (index >= 0)
        return index;
    const char *known[SCHEMA_MAX_CONCEPTS + 1] = {NULL};
    for (int i = 0; i < schema->concept_count; i++)
        known[i] = schema->concepts[i].name;
    error_unknown(error, what, name, known);
    return -1;
}

int schema_find_value(const struct schema_concept *entry, const char *value)
{
    return words_find((const char *const *)entry->values, value);
}

json_t *schema_to_json(const struct schema *schema)
{
    json_t *concepts = json_array(), *relations = json_array();
    for (int i = 0; i < schema->concept_count; i++) {
        const struct schema_concept *entry = &schema->concepts[i];
        json_t *values = json_array();
        for (char **value = entry->values; *value; value++)
            json_array_append_new(values, json_string(*value));
        json_array_append_new(concepts, json_pack("{ss ss ss so}", "name", entry->name, "kind",
                                                  kind_names[entry->kind], "of",
                                                  scope_names[entry->scope], "values", values));
    }
    for (int i = 0; i < schema->relation_count; i++) {
        const struct schema_relation *relation = &schema->relations[i];
        g_assert(relation->position >= 0);
        json_array_append_new(relations,
                              json_pack("{ss ss s[ff] sf}", "name", relation->name, "position",
                                        schema->concepts[relation->position].name, "direction",
                                        relation->direction[0], relation->direction[1], "margin",
                                        relation->margin));
    }
    return json_pack("{so so}", "concepts", concepts, "relations", relations);
}

static bool read_concept(struct schema *schema, json_t *tree, GError **error)
{
    const char *name, *kind_name, *scope_name;
    json_t *values, *value;
    json_error_t fault;
    if (json_unpack_ex(tree, &fault, 0, "{ss ss ss so}", "name", &name, "kind", &kind_name, "of",
                       &scope_name, "values", &values) != 0)
        return error_input(error, "schema: concept %d: %s", schema->concept_count + 1, fault.text);
    int kind = words_find(kind_names, kind_name), scope = words_find(scope_names, scope_name);
    size_t count = json_array_size(values), i;
    if (kind < 0 || scope < 0)
        return error_input(error, "schema: concept '%s' has an unknown kind or scope", name);
    if ((kind == CONCEPT_CATEGORICAL) != (count > 0) || count > SCHEMA_MAX_VALUES)
        return error_input(error, "schema: concept '%s' cannot have %zu values", name, count);
    g_autofree const char **words = g_new0(const char *, count + 1);
    json_array_foreach (values, i, value)
        if (!(words[i] = json_string_value(value)))
            return error_input(error, "schema: a value of concept '%s' is not text", name);
    schema_add_concept(schema, name, kind, scope, words);
    return true;
}

static bool read_relation(struct schema *schema, json_t *tree, GError **error)
{
    const char *name, *position_name;
    double x, y, margin;
    json_error_t fault;
    if (json_unpack_ex(tree, &fault, 0, "{ss ss s[FF] sF}", "name", &name, "position",
                       &position_name, "direction", &x, &y, "margin", &margin) != 0)
        return error_input(error, "schema: relation %d: %s", schema->relation_count + 1,
                           fault.text);
    int position = schema_find(schema, position_name);
    if (position < 0 || schema->concepts[position].kind != CONCEPT_POSITION ||
        schema->concepts[position].scope != CONCEPT_OF_OBJECT)
        return error_input(error, "schema: relation '%s' needs a position of objects", name);
    schema_add_relation(schema, name, position, (float[]){(float)x, (float)y}, (float)margin);
    return true;
}

struct schema *schema_from_json(const json_t *tree, GError **error)
{
    json_t *concepts = json_object_get(tree, "concepts"), *entry;
    json_t *relations = json_object_get(tree, "relations");
    if (!json_is_array(concepts) || json_array_size(concepts) > SCHEMA_MAX_CONCEPTS ||
        json_array_size(relations) > SCHEMA_MAX_CONCEPTS) {
        error_input(error, "schema: expected lists of at most %d concepts and relations",
                    SCHEMA_MAX_CONCEPTS);
        return NULL;
    }
    g_autoptr(Schema) schema = schema_create();
    size_t i;
    json_array_foreach (concepts, i, entry)
        if (!read_concept(schema, entry, error))
            return NULL;
    json_array_foreach (relations, i, entry)
        if (!read_relation(schema, entry, error))
            return NULL;
    return g_steal_pointer(&schema);
}

bool schema_equal(const struct schema *a, const struct schema *b)
{
    g_autoptr(json_t) first = schema_to_json(a);
    g_autoptr(json_t) second = schema_to_json(b);
    return json_equal(first, second);
}
