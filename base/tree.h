/* Members of JSON objects, read with a harmless value in place of whatever is missing, and whole
 * JSON files. */
#ifndef BASE_TREE_H
#define BASE_TREE_H

#include <stdio.h>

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

/* json_decref, as a container's function for freeing its items. */
void tree_release(void *tree);

/* Appends the tree and a line break. `flags` are Jansson's. */
void tree_append_line(GString *out, const json_t *tree, size_t flags);

/* The same, to a file. */
void tree_print_line(FILE *out, const json_t *tree, size_t flags);

/* Reads a JSON file of at most `limit` bytes, which may start with a byte order mark. The caller
 * owns the tree. */
json_t *tree_load(const char *path, size_t limit, size_t flags, GError **error);

/* The same for FOLDER/NAME, a file that the program wrote. */
json_t *tree_read(const char *folder, const char *name, GError **error);

/* Replaces a file atomically and durably. */
bool tree_save(const char *path, const json_t *tree, size_t flags, GError **error);

/* The same for FOLDER/NAME, indented. */
bool tree_write(const char *folder, const char *name, const json_t *tree, GError **error);

#endif
