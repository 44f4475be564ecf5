/* Facts from a user's own model, in place of training one: the `import` task streams what a JSON
 * Lines file says about a piece of the study's images. Lines and images are paired by file name. */
#ifndef WORKERS_RUNTIME_TASKS_IMPORTING_H
#define WORKERS_RUNTIME_TASKS_IMPORTING_H

#include "workers/data/splits/study.h"
#include "workers/runtime/errand.h"

struct predictions {
    char *path;
    struct hash hash;
    struct facts *facts;
    GHashTable *by_name; /* from a file's name to its scene plus one */
};

struct predictions *predictions_read(const char *path, const struct schema *schema, GError **error);
void predictions_destroy(struct predictions *predictions); /* accepts NULL */

/* Returns a new table with a scene for each image of the set. An image without a line is bad input.
 */
struct facts *predictions_select(const struct predictions *predictions, const struct study *study,
                                 const struct image_set *set, GError **error);

errand_function importing_run;

#endif
