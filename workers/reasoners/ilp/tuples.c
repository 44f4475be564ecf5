#include "workers/reasoners/ilp/tuples.h"

#include <string.h>

#define KEPT_SLOTS 256 /* clearing gives back anything larger */

static void resize(struct tuples *tuples, size_t slots)
{
    g_free(tuples->slots);
    tuples->slots = g_new0(uint32_t, slots);
    tuples->slot_mask = (uint32_t)(slots - 1);
    tuples->items = g_renew(uint32_t, tuples->items, slots / 2 * tuples->width + 1);
    for (uint32_t i = 0; i < tuples->count; i++)
        *tuples_slot(tuples, tuples_at(tuples, i)) = i + 1;
}

struct tuples tuples_start(uint32_t width, uint32_t expected)
{
    struct tuples tuples = {.width = width};
    resize(&tuples, (size_t)2 << g_bit_storage(MAX(expected, 3)));
    return tuples;
}

void tuples_finish(struct tuples *tuples)
{
    g_clear_pointer(&tuples->items, g_free);
    g_clear_pointer(&tuples->slots, g_free);
}

void tuples_clear(struct tuples *tuples)
{
    if (tuples->count == 0)
        return;
    tuples->count = 0;
    if (tuples->slot_mask >= KEPT_SLOTS)
        resize(tuples, KEPT_SLOTS);
    else
        memset(tuples->slots, 0, (tuples->slot_mask + 1) * sizeof *tuples->slots);
}

void tuples_grow(struct tuples *tuples)
{
    resize(tuples, 2 * ((size_t)tuples->slot_mask + 1));
}

struct tuples tuples_of(const uint32_t *values, uint32_t count, uint32_t width)
{
    struct tuples rows = tuples_start(width, count);
    for (uint32_t i = 0; i < count; i++)
        tuples_add(&rows, values + (size_t)i * width);
    return rows;
}
