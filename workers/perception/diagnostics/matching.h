/* The annotated and the predicted objects of one image, paired as the scores pair them. */
#ifndef WORKERS_PERCEPTION_DIAGNOSTICS_MATCHING_H
#define WORKERS_PERCEPTION_DIAGNOSTICS_MATCHING_H

#include <math.h>

#include "logic/facts.h"

/* Two rows about one object, or about the whole image. */
struct match {
    const float *actual; /* NULL if nothing annotated is there */
    const float *row;    /* the prediction; NULL if the object was missed */
};

/* The predicted objects in their order, doubtful ones included, and then the missed ones. */
struct matching {
    struct match whole, objects[2 * FACTS_MAX_OBJECTS];
    int count;
};

/* Only predictions with a presence of `least_presence` or more are paired. */
void matching_find(struct matching *matching, const struct facts *truth,
                   const struct facts *predicted, size_t scene, float least_presence);

static inline bool match_is_present(struct match match)
{
    return match.row && match.row[OBJECT_PRESENCE] >= FACTS_PRESENT;
}

/* Whether `actual`, which may be NULL, is annotated with the concept. */
static inline bool matching_knows(const struct schema_concept *entry, const float *actual)
{
    return actual && (entry->kind == CONCEPT_CATEGORICAL ? facts_value(entry, actual) >= 0
                                                         : isfinite(actual[entry->column]));
}

#endif
