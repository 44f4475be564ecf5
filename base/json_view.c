/* Collects YAJL's events as nodes. */
#include "base/json_view.h"

#include <string.h>
#include <yajl/yajl_parse.h>

/* Up to this many keys are compared in pairs. */
enum { FEW_KEYS = 16 };

struct json_view {
    struct json_node *nodes;
    size_t count, room;
    size_t open; /* 1 + the innermost open container, whose `span` holds the one around it; or 0 */
    GString *strings; /* as long as the input, so that it never moves */
    char *end;
    const char *key;
    const char *fault; /* why a callback stopped the parser */
};

struct json_view *json_view_create(void)
{
    struct json_view *view = g_new0(struct json_view, 1);
    view->strings = g_string_new(NULL);
    return view;
}

void json_view_destroy(struct json_view *view)
{
    g_string_free(view->strings, TRUE);
    g_free(view->nodes);
    g_free(view);
}

static const char *keep(struct json_view *view, const void *text, size_t size)
{
    char *copy = view->end;
    view->end = mempcpy(copy, text, size);
    *view->end++ = '\0';
    return copy;
}

static int add(struct json_view *view, enum node_kind kind, const char *text)
{
    if (view->count == view->room)
        view->nodes = g_renew(struct json_node, view->nodes, view->room = 2 * view->room + 64);
    if (view->open)
        view->nodes[view->open - 1].count++;
    view->nodes[view->count++] = (struct json_node){view->key, text, kind, 0, 1};
    view->key = "";
    return true;
}

static int on_null(void *view)
{
    return add(view, NODE_NULL, "null");
}

static int on_truth(void *view, int truth)
{
    return add(view, NODE_TRUTH, truth ? "true" : "false");
}

static int on_number(void *view, const char *text, size_t size)
{
    return add(view, NODE_NUMBER, keep(view, text, size));
}

static const char *keep_string(struct json_view *view, const unsigned char *text, size_t size)
{
    if (g_utf8_validate_len((const char *)text, size, NULL))
        return keep(view, text, size);
    view->fault = "a string holds NUL or is not UTF-8";
    return NULL;
}

static int on_string(void *view, const unsigned char *text, size_t size)
{
    const char *copy = keep_string(view, text, size);
    return copy && add(view, NODE_STRING, copy);
}

static int on_key(void *context, const unsigned char *text, size_t size)
{
    struct json_view *view = context;
    return (view->key = keep_string(view, text, size)) != NULL;
}

static int begin(struct json_view *view, enum node_kind kind, const char *text)
{
    add(view, kind, text);
    view->nodes[view->count - 1].span = (uint32_t)view->open;
    view->open = view->count;
    return true;
}

static int on_object(void *view)
{
    return begin(view, NODE_OBJECT, "{...}");
}

static int on_array(void *view)
{
    return begin(view, NODE_ARRAY, "[...]");
}

static const struct json_node *find_exactly(const struct json_node *object, const char *key)
{
    NODE_EACH (child, NODE_OBJECT, object)
        if (*child->key == *key && strcmp(child->key, key) == 0)
            return child;
    return NULL;
}

static bool repeats_a_key(const struct json_node *node)
{
    g_autoptr(GHashTable) seen =
        node->count > FEW_KEYS ? g_hash_table_new(g_str_hash, g_str_equal) : NULL;
    NODE_EACH (child, NODE_OBJECT, node)
        if (seen ? !g_hash_table_add(seen, (void *)child->key)
                 : find_exactly(node, child->key) != child)
            return true;
    return false;
}

static int on_end(void *context)
{
    struct json_view *view = context;
    struct json_node *node = &view->nodes[view->open - 1];
    view->open = node->span;
    node->span = (uint32_t)(view->nodes + view->count - node);
    if (repeats_a_key(node))
        view->fault = "the object that ends here has a key twice";
    return !view->fault;
}

static void explain(const struct json_view *view, yajl_handle parser, size_t column, GError **error)
{
    unsigned char *words = yajl_get_error(parser, false, NULL, 0);
    error_input(error, "column %zu: %s", column,
                view->fault ? view->fault : g_strchomp((char *)words));
    yajl_free_error(parser, words);
}

const struct json_node *json_view_parse(struct json_view *view, const char *text, size_t size,
                                        GError **error)
{
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_truth,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_object,
        .yajl_map_key = on_key,
        .yajl_end_map = on_end,
        .yajl_start_array = on_array,
        .yajl_end_array = on_end,
    };
    /* Each NUL takes the place of a quotation mark or of the byte after a number. */
    *view = (struct json_view){view->nodes, .room = view->room, .strings = view->strings,
                               .end = g_string_set_size(view->strings, size)->str, .key = ""};
    yajl_handle parser = yajl_alloc(&callbacks, NULL, view);
    yajl_config(parser, yajl_dont_validate_strings, 1);
    bool parsed = yajl_parse(parser, (const unsigned char *)text, size) == yajl_status_ok;
    size_t column = yajl_get_bytes_consumed(parser);
    parsed = parsed && yajl_complete_parse(parser) == yajl_status_ok;
    if (!parsed)
        explain(view, parser, column, error);
    yajl_free(parser);
    return parsed ? view->nodes : NULL;
}

const struct json_node *node_member(const struct json_node *object, const char *key)
{
    const struct json_node *exact = find_exactly(object, key);
    if (exact)
        return exact;
    NODE_EACH (child, NODE_OBJECT, object)
        if (g_ascii_strcasecmp(child->key, key) == 0)
            return child;
    return NULL;
}
