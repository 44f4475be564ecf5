/* What a model got wrong in each of a list of images, and which of them are worth showing. */
#ifndef WORKERS_PERCEPTION_DIAGNOSTICS_MISTAKES_H
#define WORKERS_PERCEPTION_DIAGNOSTICS_MISTAKES_H

#include "logic/facts.h"

enum { MISTAKES_WORST = 8, MISTAKES_FLAWLESS = 4 };

struct marker {
    bool has_objects;                      /* whether any are annotated */
    float tolerances[SCHEMA_MAX_CONCEPTS]; /* a number is wrong if further off than this */
};

/* Sets each tolerance to half the standard deviation of the annotations. */
void marker_fit(struct marker *marker, const struct facts *truth);

/* Lists the worst scenes, by their mistakes and then by how sure of them the model was, and after
 * those the first ones without any. Returns how many. */
int mistakes_choose(const struct marker *marker, const struct facts *truth,
                    const struct facts *predicted,
                    uint32_t scenes[MISTAKES_WORST + MISTAKES_FLAWLESS]);

/* Returns a new object with a scene's `mistakes`, `objects` and `facts` (docs/formats.md). */
json_t *mistakes_describe(const struct marker *marker, const struct facts *truth,
                          const struct facts *predicted, size_t scene);

#endif
