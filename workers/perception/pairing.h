/* Which objects of two descriptions of one image are the same object; pairs are made by place,
 * never by concepts. */
#ifndef WORKERS_PERCEPTION_PAIRING_H
#define WORKERS_PERCEPTION_PAIRING_H

#include "logic/facts.h"

/* The furthest that a prediction may lie from the object it is counted for, with the image's
 * width and height each taken as 1. */
#define PAIRING_GATE 0.06f

struct object_list {
    const float *rows;
    int count;
};

static inline struct object_list objects_of(const struct facts *facts, size_t scene)
{
    return (struct object_list){facts_object(facts, scene, 0), facts_objects_in(facts, scene)};
}

/* Stores in partners[i] the object of `b` paired with object i of `a`, or -1. Only objects with a
 * presence of `least_presence` or more, and within `gate` of each other, are paired. */
void pairing_find(struct object_list a, struct object_list b, int row_width, float least_presence,
                  float gate, int *partners);

/* Whether `row` has every categorical value that `actual` is annotated with. */
bool pairing_values_agree(const struct schema *schema, enum concept_scope scope,
                          const float *actual, const float *row);

#endif
