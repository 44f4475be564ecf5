/* A set of fixed-width tuples of 32-bit numbers, each known by the order in which it was added.
 * Every look-up in the engine's inner loops goes through one, hence the inline functions. */
#ifndef ILP_TUPLES_H
#define ILP_TUPLES_H

#include <glib.h>

#include "workers/reasoners/ilp/bits.h"

#define TUPLES_ABSENT UINT32_MAX

struct tuples {
    uint32_t width, count;
    uint32_t *items; /* [count][width]; moves when tuples are added */
    uint32_t *slots; /* index + 1, or 0 */
    uint32_t slot_mask;
};

/* `expected` is only a hint. */
struct tuples tuples_start(uint32_t width, uint32_t expected);

/* The distinct rows of values[count][width]. */
struct tuples tuples_of(const uint32_t *values, uint32_t count, uint32_t width);

void tuples_finish(struct tuples *tuples);
void tuples_clear(struct tuples *tuples);
void tuples_grow(struct tuples *tuples);

static inline const uint32_t *tuples_at(const struct tuples *tuples, uint32_t index)
{
    return tuples->items + (size_t)index * tuples->width;
}

/* The slot that holds the tuple, or else the empty one where it belongs. */
static inline uint32_t *tuples_slot(const struct tuples *tuples, const uint32_t *tuple)
{
    uint64_t hash = 0;
    for (uint32_t i = 0; i < tuples->width; i++)
        hash = hash_step(hash, tuple[i]);
    for (uint32_t at = (uint32_t)(hash >> 32);; at++) {
        uint32_t *slot = &tuples->slots[at & tuples->slot_mask], difference = 0;
        if (!*slot)
            return slot;
        const uint32_t *stored = tuples_at(tuples, *slot - 1);
        for (uint32_t i = 0; i < tuples->width; i++)
            difference |= stored[i] ^ tuple[i];
        if (!difference)
            return slot;
    }
}

static inline uint32_t tuples_find(const struct tuples *tuples, const uint32_t *tuple)
{
    return *tuples_slot(tuples, tuple) - 1;
}

/* Like tuples_add, once there is room. */
static inline uint32_t tuples_place(struct tuples *tuples, const uint32_t *tuple)
{
    uint32_t *slot = tuples_slot(tuples, tuple);
    if (!*slot) {
        for (uint32_t i = 0; i < tuples->width; i++)
            tuples->items[(size_t)tuples->count * tuples->width + i] = tuple[i];
        *slot = ++tuples->count;
    }
    return *slot - 1;
}

/* Returns the tuple's index, which for a new one is the count before the call. */
static inline uint32_t tuples_add(struct tuples *tuples, const uint32_t *tuple)
{
    if (tuples->count > tuples->slot_mask / 2)
        tuples_grow(tuples);
    return tuples_place(tuples, tuple);
}

/* Adds the tuple and returns whether it was new. */
static inline bool tuples_insert(struct tuples *tuples, const uint32_t *tuple)
{
    uint32_t before = tuples->count;
    return tuples_add(tuples, tuple) == before;
}

/* A set of width 2 holds 64-bit keys. */

static inline uint32_t tuples_find_key(const struct tuples *tuples, uint64_t key)
{
    g_assert(tuples->width == 2);
    return tuples_find(tuples, (const uint32_t[]){(uint32_t)key, (uint32_t)(key >> 32)});
}

static inline uint32_t tuples_add_key(struct tuples *tuples, uint64_t key)
{
    if (tuples->count > tuples->slot_mask / 2)
        tuples_grow(tuples);
    g_assert(tuples->width == 2);
    return tuples_place(tuples, (const uint32_t[]){(uint32_t)key, (uint32_t)(key >> 32)});
}

static inline bool tuples_insert_key(struct tuples *tuples, uint64_t key)
{
    uint32_t before = tuples->count;
    return tuples_add_key(tuples, key) == before;
}

static inline uint64_t tuples_key_at(const struct tuples *tuples, uint32_t index)
{
    return (uint64_t)tuples_at(tuples, index)[1] << 32 | tuples_at(tuples, index)[0];
}

#endif
