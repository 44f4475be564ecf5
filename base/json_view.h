/* JSON parsed into one array of nodes, for files with many lines of it.
 *
 * Jansson allocates each value and hashes each key, which is most of the time that such a file
 * takes. A view reuses its memory from line to line, and leaves numbers as text.
 */
#ifndef BASE_JSON_VIEW_H
#define BASE_JSON_VIEW_H

#include <stdint.h>

#include "base/error.h"

enum node_kind { NODE_NULL, NODE_TRUTH, NODE_NUMBER, NODE_STRING, NODE_ARRAY, NODE_OBJECT };

/* A node's descendants follow it directly. */
struct json_node {
    const char *key;  /* in its object; empty elsewhere */
    const char *text; /* a string decoded, another scalar as written, or "[...]" or "{...}" */
    enum node_kind kind;
    uint32_t count, span; /* its children; itself and all its descendants */
};

struct json_view;

struct json_view *json_view_create(void);
void json_view_destroy(struct json_view *view);

typedef struct json_view JsonView;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JsonView, json_view_destroy)

/* Returns the root, which lasts until the view's next use. A string must be UTF-8 without NUL, and
 * no object may repeat a key. An error begins with the column. */
const struct json_node *json_view_parse(struct json_view *view, const char *text, size_t size,
                                        GError **error);

/* All that follows accepts NULL for a node. */

static inline bool node_is(const struct json_node *node, enum node_kind kind)
{
    return node && node->kind == kind;
}

static inline bool node_is_absent(const struct json_node *node)
{
    return !node || node->kind == NODE_NULL;
}

static inline const char *node_string(const struct json_node *node)
{
    return node_is(node, NODE_STRING) ? node->text : NULL;
}

/* The child after `child`, or with NULL the first. NULL if there is none or `parent` is not of
 * that kind. */
static inline const struct json_node *node_next(const struct json_node *parent, enum node_kind kind,
                                                const struct json_node *child)
{
    if (!node_is(parent, kind))
        return NULL;
    const struct json_node *next = child ? child + child->span : parent + 1;
    return next < parent + parent->span ? next : NULL;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `child` is declared */
#define NODE_EACH(child, kind, parent)                                                             \
    for (const struct json_node *child##_parent = (parent), *child = NULL;                         \
         ((child) = node_next(child##_parent, kind, child));)
/* NOLINTEND(bugprone-macro-parentheses) */

/* An object's value for `key`, or NULL. Letter case is ignored where the exact key is absent. */
const struct json_node *node_member(const struct json_node *object, const char *key);

#endif
