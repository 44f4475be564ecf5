/* Training scenes turned on their side, so that one instruction works on many scenes.
 *
 * A *vector* has one entry for each scene, and a *plane* one for each object: the vector of every
 * scene's first object, then that of every second object, and so on. Scenes are ordered by falling
 * number of objects, so each such *slot* is a prefix of the scenes and a plane has little padding.
 * An entry is a bit (the likeliest reading) or a float (a probability); lengths are in 64s.
 */
#ifndef WORKERS_REASONERS_SEARCH_PLANES_H
#define WORKERS_REASONERS_SEARCH_PLANES_H

#include "base/wide.h"
#include "workers/reasoners/reasoner.h"

enum { WORD = 64 };

struct planes {
    const struct facts *facts;
    size_t scenes, words, plane_words;
    int slots;
    size_t slot_start[FACTS_MAX_OBJECTS + 1];
    uint32_t *order;          /* the scene at each place of a vector */
    uint8_t *labels;          /* in that order */
    uint64_t *all, *positive; /* vectors */
    const float **rows;       /* a plane; NULL in the padding */
    uint64_t *present;
    float *presence;
    bool certain;        /* every probability is 0 or 1 */
    bool certain_images; /* every one about a whole image is */

    /* For each relation, then each pair of slots (a, b): as many words as the later slot has. */
    size_t pair_words;
    uint64_t *related;
    float *related_chances;
};

/* Borrows the examples. */
struct planes *planes_create(struct examples examples);
void planes_destroy(struct planes *planes);

static inline size_t planes_slot_words(const struct planes *planes, int slot)
{
    return planes->slot_start[slot + 1] - planes->slot_start[slot];
}

static inline void planes_set(uint64_t *bits, size_t index, bool value)
{
    bits[index / WORD] |= (uint64_t)value << index % WORD;
}

uint64_t planes_hash(const uint64_t *bits, size_t words);

/* From a plane of objects, the plane of those that stand in the relation to one of them. */
void planes_relate(const struct planes *planes, int relation, const uint64_t *others,
                   uint64_t *out);
void planes_relate_chances(const struct planes *planes, int relation, const float *others,
                           float *out);

/* Counts above this are not told apart. */
enum { LADDER_RUNGS = 12 };

/* Rung k (from 0) is the vector of scenes with more than k objects in a plane. */
struct ladder {
    int rungs; /* the rest are empty, or beyond LADDER_RUNGS */
    uint64_t *bits;
};

/* `ladder->bits` must have room for LADDER_RUNGS vectors. */
void planes_count(const struct planes *planes, const uint64_t *members, struct ladder *ladder);

/* The vector of chances that from `low` to `high` of a plane's objects are members. */
void planes_count_chances(const struct planes *planes, const float *members, int low, int high,
                          float *out);

#endif
