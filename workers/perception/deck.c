#include "workers/perception/deck.h"

#include <glib.h>

#include "base/rng.h"

uint32_t deck_card(struct deck *deck, uint32_t size, uint64_t n)
{
    if (size != deck->size || n / size != deck->pass) {
        if (size > deck->room)
            deck->order = g_renew(uint32_t, deck->order, deck->room = size);
        deck->size = size;
        deck->pass = n / size;
        for (uint32_t i = 0; i < size; i++)
            deck->order[i] = i;
        struct rng rng = rng_keyed(deck->seed, UINT64_MAX - 1 - deck->stream, deck->pass);
        rng_shuffle(&rng, deck->order, size);
    }
    return deck->order[n % size];
}

void deck_clear(struct deck *deck)
{
    g_clear_pointer(&deck->order, g_free);
}
