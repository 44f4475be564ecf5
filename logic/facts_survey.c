#include "logic/facts_survey.h"

#include <string.h>

#include "base/words.h"
#include "logic/facts_text.h"

struct found_concept {
    char *key;
    enum concept_kind kind;
    enum concept_scope scope;
    GPtrArray *values;
};

struct survey {
    GPtrArray *concepts;
};

static void found_concept_free(void *data)
{
    struct found_concept *found = data;
    g_free(found->key);
    g_ptr_array_unref(found->values);
    g_free(found);
}

struct survey *survey_create(void)
{
    struct survey *survey = g_new(struct survey, 1);
    survey->concepts = g_ptr_array_new_with_free_func(found_concept_free);
    return survey;
}

void survey_destroy(struct survey *survey)
{
    if (survey)
        g_ptr_array_unref(survey->concepts);
    g_free(survey);
}

static struct found_concept *add_concept(GPtrArray *concepts, const char *key,
                                         enum concept_kind kind, enum concept_scope scope)
{
    struct found_concept *found = g_new(struct found_concept, 1);
    *found = (struct found_concept){g_strdup(key), kind, scope,
                                    g_ptr_array_new_null_terminated(0, g_free, true)};
    g_ptr_array_add(concepts, found);
    return found;
}

struct survey *survey_copy(const struct survey *survey)
{
    struct survey *copy = survey_create();
    for (unsigned i = 0; i < survey->concepts->len; i++) {
        const struct found_concept *found = survey->concepts->pdata[i];
        GPtrArray *values =
            add_concept(copy->concepts, found->key, found->kind, found->scope)->values;
        for (unsigned value = 0; value < found->values->len; value++)
            g_ptr_array_add(values, g_strdup(found->values->pdata[value]));
    }
    return copy;
}

static gboolean same_name(const void *a, const void *b)
{
    return words_same(a, b);
}

static gboolean has_key(const void *found, const void *key)
{
    return same_name(((const struct found_concept *)found)->key, key);
}

static struct found_concept *note_concept(GPtrArray *concepts, const char *key,
                                          enum concept_kind kind, enum concept_scope scope)
{
    unsigned index;
    return g_ptr_array_find_with_equal_func(concepts, key, has_key, &index)
               ? concepts->pdata[index]
               : add_concept(concepts, key, kind, scope);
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
        if (*facts_text_key_prefix(given->key) || node_is_absent(given) ||
            given->kind == NODE_ARRAY || (given->kind == NODE_OBJECT && !node_member(given, "x")))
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

bool survey_add(struct survey *survey, const struct json_node *tree, GError **error)
{
    NODE_EACH (object, NODE_ARRAY, node_member(tree, "objects"))
        if (!note_concepts(survey->concepts, CONCEPT_OF_OBJECT, object, error))
            return false;
    return note_concepts(survey->concepts, CONCEPT_OF_IMAGE, node_member(tree, "concepts"), error);
}

size_t survey_size(const struct survey *survey)
{
    size_t size = survey->concepts->len;
    for (unsigned i = 0; i < survey->concepts->len; i++)
        size += ((const struct found_concept *)survey->concepts->pdata[i])->values->len;
    return size;
}

struct schema *survey_schema(const struct survey *survey)
{
    struct schema *schema = schema_create();
    for (unsigned i = 0; i < survey->concepts->len; i++) {
        const struct found_concept *found = survey->concepts->pdata[i];
        const char *dot = strchr(found->key, '.');
        bool prefixed = g_str_has_prefix(found->key, "concept.") && *facts_text_key_prefix(dot + 1);
        schema_add_concept(schema, prefixed ? dot + 1 : found->key, found->kind, found->scope,
                           (const char *const *)found->values->pdata);
    }
    return schema;
}
