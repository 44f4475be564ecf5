/* Members of JSON objects, read with a harmless value in place of whatever is missing, and whole
 * JSON files. */
#ifndef PROTO_TREE_H
#define PROTO_TREE_H

#include "base/error.h"
#include "base/json.h"

static inline const char *tree_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static inline double tree_real(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static inline int tree_int(const json_t *object, const char *key)
{
    return (int)CLAMP(tree_real(object, key), INT_MIN, INT_MAX);
}

static inline bool tree_flag(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

/* A new string, with any bytes that are not UTF-8 replaced. */
json_t *tree_string(const char *text);

/* Reads FOLDER/NAME. The caller owns the tree. */
json_t *tree_read(const char *folder, const char *name, GError **error);

/* Replaces FOLDER/NAME atomically and durably. */
bool tree_write(const char *folder, const char *name, const json_t *tree, GError **error);

#endif
