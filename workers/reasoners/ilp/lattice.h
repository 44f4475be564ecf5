/* Grows candidates level by level, one literal at a time, each candidate once.
 *
 * When a level has more open candidates than the width allows, only the most promising are
 * refined; a lattice that never had to choose has seen everything that can be useful. */
#ifndef ILP_LATTICE_H
#define ILP_LATTICE_H

#include "workers/reasoners/ilp/examine.h"

#define LATTICE_MAX_BYTES ((size_t)700 << 20)

struct lattice {
    struct hunt *hunt;
    const GArray *outlines; /* struct program */
    uint32_t width;
    uint32_t length;     /* literals in the newest level */
    GPtrArray *finished; /* the newest level's finished nodes */
    GPtrArray *frontier; /* and its open ones */
    uint32_t cut_at;     /* the first level from which something was left out, or 0 */
    bool full;           /* memory was the reason */
    struct level newest;
    struct arena *arena;
};

struct lattice *lattice_create(struct hunt *hunt, const GArray *outlines, uint32_t width);
void lattice_destroy(struct lattice *lattice);

/* Builds the next level. Nodes live as long as the lattice. */
void lattice_advance(struct lattice *lattice);

void lattice_program(const struct lattice *lattice, const struct node *node,
                     struct program *program);

#endif
