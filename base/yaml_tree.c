#include "base/yaml_tree.h"

#include <string.h>
#include <yaml.h>

#include "base/tree.h"

struct place {
    const char *source; /* interned */
    bool numbered;
    yaml_mark_t value, key;
};

struct places {
    GHashTable *of; /* from a value, which is kept alive, to its struct place */
};

struct reading {
    yaml_document_t document;
    struct place origin;
    struct places *places;
    size_t values;
};

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(yaml_parser_t, yaml_parser_delete)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(yaml_event_t, yaml_event_delete)

struct places *places_create(void)
{
    struct places *places = g_new(struct places, 1);
    places->of = g_hash_table_new_full(NULL, NULL, tree_release, g_free);
    return places;
}

void places_destroy(struct places *places)
{
    if (places)
        g_hash_table_unref(places->of);
    g_free(places);
}

static void remember(struct places *places, json_t *value, const struct place *place)
{
    g_hash_table_replace(places->of, json_incref(value), g_memdup2(place, sizeof *place));
}

void places_name(struct places *places, json_t *value, const char *source)
{
    remember(places, value, &(struct place){.source = g_intern_string(source)});
}

void places_copy(struct places *places, json_t *value, const json_t *original)
{
    const struct place *place = g_hash_table_lookup(places->of, original);
    if (place)
        remember(places, value, place);
}

static bool blame(const struct place *place, yaml_mark_t mark, GError **error)
{
    if (place->numbered)
        g_prefix_error(error, "%s:%zu:%zu: ", place->source, mark.line + 1, mark.column + 1);
    else
        g_prefix_error(error, "%s: ", place->source);
    return false;
}

bool places_blame(const struct places *places, const json_t *value, GError **error)
{
    const struct place *place = g_hash_table_lookup(places->of, value);
    return place && blame(place, place->value, error);
}

bool places_blame_key(const struct places *places, const json_t *value, GError **error)
{
    const struct place *place = g_hash_table_lookup(places->of, value);
    return place && blame(place, place->key, error);
}

static bool refuse(const struct place *origin, yaml_mark_t mark, const char *cause, GError **error)
{
    error_input(error, "%s", cause);
    return blame(origin, mark, error);
}

/* What an editor does not show: a tab, or a no-break space, on the line or the one before it. */
static const char *invisible_cause(const char *text, size_t size, size_t line)
{
    size_t at = 0;
    for (size_t passed = 1; passed < line && at < size; at++)
        passed += text[at] == '\n';
    for (int ends = line == 0; ends < 2 && at < size; at++) {
        ends += text[at] == '\n';
        if (text[at] == '\t')
            return "; YAML is indented with spaces, not tabs";
        if (text[at] == '\xc2' && at + 1 < size && text[at + 1] == '\xa0')
            return "; a no-break space (U+00A0) nearby is not a space to YAML";
    }
    return "";
}

static bool refuse_syntax(const struct place *origin, const yaml_parser_t *parser, const char *text,
                          size_t size, GError **error)
{
    yaml_mark_t mark = parser->problem_mark;
    const char *problem = parser->problem ? parser->problem : "out of memory";
    if (parser->error == YAML_READER_ERROR) { /* which gives only a byte offset */
        mark = (yaml_mark_t){0};
        for (size_t i = 0; i < parser->problem_offset; i++) {
            mark.line += text[i] == '\n';
            mark.column = text[i] == '\n' ? 0 : mark.column + 1;
        }
        error_input(error, "not UTF-8 text (%s)", problem);
    } else if (parser->context) {
        error_input(error, "%s %s (from line %zu)%s", problem, parser->context,
                    parser->context_mark.line + 1, invisible_cause(text, size, mark.line));
    } else {
        error_input(error, "%s%s", problem, invisible_cause(text, size, mark.line));
    }
    return blame(origin, mark, error);
}

/* libyaml takes quadratic time over deep nesting and many anchors, so both are bounded first. */
static bool check_outline(const char *text, size_t size, const struct place *origin, GError **error)
{
    enum { MAX_ANCHORS = 256 };
    g_auto(yaml_parser_t) parser;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, size);
    for (int depth = 0, documents = 0, anchors = 0;;) {
        g_auto(yaml_event_t) event = {0};
        if (!yaml_parser_parse(&parser, &event))
            return refuse_syntax(origin, &parser, text, size, error);
        if (event.type == YAML_STREAM_END_EVENT)
            return true;
        bool list = event.type == YAML_SEQUENCE_START_EVENT;
        bool mapping = event.type == YAML_MAPPING_START_EVENT;
        depth += list || mapping;
        depth -= event.type == YAML_SEQUENCE_END_EVENT || event.type == YAML_MAPPING_END_EVENT;
        anchors += (list && event.data.sequence_start.anchor) ||
                   (mapping && event.data.mapping_start.anchor) ||
                   (event.type == YAML_SCALAR_EVENT && event.data.scalar.anchor);
        if (depth > YAML_MAX_DEPTH || anchors > MAX_ANCHORS)
            return refuse(origin, event.start_mark, "too deeply nested, or too many anchors",
                          error);
        if (event.type == YAML_DOCUMENT_START_EVENT && ++documents > 1)
            return refuse(origin, event.start_mark, "a second document starts here", error);
    }
}

static json_t *convert(struct reading *reading, const yaml_node_t *node, yaml_mark_t key, int depth,
                       GError **error);

static json_t *convert_list(struct reading *reading, const yaml_node_t *node, int depth,
                            GError **error)
{
    g_autoptr(json_t) list = json_array();
    for (yaml_node_item_t *item = node->data.sequence.items.start;
         item < node->data.sequence.items.top; item++) {
        const yaml_node_t *child = yaml_document_get_node(&reading->document, *item);
        if (json_array_append_new(list, convert(reading, child, child->start_mark, depth, error)))
            return NULL;
    }
    return g_steal_pointer(&list);
}

static json_t *convert_mapping(struct reading *reading, const yaml_node_t *node, int depth,
                               GError **error)
{
    g_autoptr(json_t) mapping = json_object();
    for (yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++) {
        const yaml_node_t *key = yaml_document_get_node(&reading->document, pair->key);
        g_autoptr(json_t) name = convert(reading, key, key->start_mark, depth, error);
        if (!name)
            return NULL;
        if (!json_is_string(name) || json_object_get(mapping, json_string_value(name))) {
            refuse(&reading->origin, key->start_mark,
                   json_is_string(name) ? "this key is given twice" : "a key must be a word",
                   error);
            return NULL;
        }
        const yaml_node_t *value = yaml_document_get_node(&reading->document, pair->value);
        if (json_object_set_new(mapping, json_string_value(name),
                                convert(reading, value, key->start_mark, depth, error)))
            return NULL;
    }
    return g_steal_pointer(&mapping);
}

static json_t *convert(struct reading *reading, const yaml_node_t *node, yaml_mark_t key, int depth,
                       GError **error)
{
    json_t *tree = NULL;
    /* An alias is copied each time, so long scalars count by their length. */
    reading->values += node->type == YAML_SCALAR_NODE ? 1 + node->data.scalar.length / 64 : 1;
    if (depth > YAML_MAX_DEPTH || reading->values > YAML_MAX_VALUES)
        refuse(&reading->origin, node->start_mark, "too many values, or too deeply nested", error);
    else if (node->type == YAML_SEQUENCE_NODE)
        tree = convert_list(reading, node, depth + 1, error);
    else if (node->type == YAML_MAPPING_NODE)
        tree = convert_mapping(reading, node, depth + 1, error);
    else if (memchr(node->data.scalar.value, 0, node->data.scalar.length) ||
             !(tree = json_string((const char *)node->data.scalar.value)))
        refuse(&reading->origin, node->start_mark, "this text holds a forbidden character", error);
    if (tree)
        remember(reading->places, tree,
                 &(struct place){reading->origin.source, reading->origin.numbered, node->start_mark,
                                 key});
    return tree;
}

json_t *yaml_to_tree(const char *text, size_t size, const char *source, bool numbered,
                     struct places *places, GError **error)
{
    struct reading reading = {.origin = {.source = g_intern_string(source), .numbered = numbered},
                              .places = places};
    if (!check_outline(text, size, &reading.origin, error))
        return NULL;
    g_auto(yaml_parser_t) parser;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, size);
    if (!yaml_parser_load(&parser, &reading.document)) {
        refuse_syntax(&reading.origin, &parser, text, size, error);
        return NULL;
    }
    const yaml_node_t *root = yaml_document_get_root_node(&reading.document);
    json_t *tree = root ? convert(&reading, root, root->start_mark, 0, error) : json_object();
    yaml_document_delete(&reading.document);
    return tree;
}
