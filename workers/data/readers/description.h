/* What a user says about a data set, in a YAML file, to override what would be inferred
 * (docs/own-data.md). */
#ifndef WORKERS_DATA_READERS_DESCRIPTION_H
#define WORKERS_DATA_READERS_DESCRIPTION_H

#include "base/error.h"
#include "base/json.h"

/* Returns a checked tree for DATA, which may be a description, a folder that holds groundwork.yaml,
 * or neither. It always has "data", "concepts" (names to "numeric", "categorical" or a list of
 * values), and the lists "ignore" and "missing". Paths are ready to open. */
json_t *description_open(const char *path, GError **error);

/* NULL if it is not given. */
const char *description_text(const json_t *description, const char *key);

/* Whether a list of texts holds `word`, ignoring letter case. */
bool description_lists(const json_t *list, const char *word);

#endif
