/* YAML read into JSON trees whose every value remembers where it was written.
 *
 * Scalars become strings, since only a setting knows its own type.
 */
#ifndef BASE_YAML_TREE_H
#define BASE_YAML_TREE_H

#include "base/error.h"
#include "base/json.h"

enum { YAML_MAX_BYTES = 4 << 20, YAML_MAX_DEPTH = 16, YAML_MAX_VALUES = 1 << 20 };

struct places;

struct places *places_create(void);
void places_destroy(struct places *places); /* accepts NULL */

/* Returns the one document of `text`, for the caller to release; an empty one is an empty mapping.
 * Places read "source:line:column", or just "source" if not `numbered`. */
json_t *yaml_to_tree(const char *text, size_t size, const char *source, bool numbered,
                     struct places *places, GError **error);

/* Gives `value` a place without a line, or the place of `original`. */
void places_name(struct places *places, json_t *value, const char *source);
void places_copy(struct places *places, json_t *value, const json_t *original);

/* Prefixes *error with the place of `value`, or of the key that it stands under. Both return false,
 * and leave the error alone if the value has no place. */
bool places_blame(const struct places *places, const json_t *value, GError **error);
bool places_blame_key(const struct places *places, const json_t *value, GError **error);

#endif
