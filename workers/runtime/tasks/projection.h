/* Facts carried from one schema to another, so that a model can be scored on foreign data.
 *
 * Concepts and values correspond by name, or by entries of a mapping:
 *
 *     color -> hue                              a concept under another name
 *     dx=mel,bcc,akiec -> class=malignant       values whose probabilities are added up
 */
#ifndef WORKERS_RUNTIME_TASKS_PROJECTION_H
#define WORKERS_RUNTIME_TASKS_PROJECTION_H

#include "logic/facts.h"

struct projection {
    struct schema
        *shared; /* the categorical and numeric concepts of the target that have a source */
    GArray *links;
};

/* `mapping` is an array of entries, or NULL. If one is at fault, *culprit is set to it. */
struct projection *projection_create(const struct schema *source, const struct schema *target,
                                     const json_t *mapping, const json_t **culprit, GError **error);
void projection_destroy(struct projection *projection); /* accepts NULL */

typedef struct projection Projection;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Projection, projection_destroy)

/* Returns new facts in the shared schema. Probability that has no place there is shared out. */
struct facts *projection_apply(const struct projection *projection, const struct facts *facts);

/* Divides each value's probability by its mean in `reference`, which has the same schema. That
 * takes out what a model has learned about how common each value is where it was trained. */
void projection_remove_priors(struct facts *facts, const struct facts *reference);

#endif
