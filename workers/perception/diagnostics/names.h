/* File names made from users' names: plain, short, and distinct even where letter case is not. */
#ifndef WORKERS_PERCEPTION_DIAGNOSTICS_NAMES_H
#define WORKERS_PERCEPTION_DIAGNOSTICS_NAMES_H

#include <glib.h>
#include <stdbool.h>

/* Returns an empty set of names, for the caller to release. */
GHashTable *names_create(void);

/* Returns a name like `wanted` that the set did not have, and now owns. */
const char *names_claim(GHashTable *names, const char *wanted);

#endif
