/* Endless shuffled passes over the numbers 0 to size - 1. Card n of a deck is a pure function of
 * its key, size and n, so a resumed run, or another rank, draws the same cards. */
#ifndef WORKERS_PERCEPTION_DECK_H
#define WORKERS_PERCEPTION_DECK_H

#include <stdint.h>

/* Holds the current pass. Set `seed` and `stream`, and zero the rest. */
struct deck {
    uint64_t seed, stream;
    uint32_t *order, size, room;
    uint64_t pass;
};

uint32_t deck_card(struct deck *deck, uint32_t size, uint64_t n);
void deck_clear(struct deck *deck);

#endif
