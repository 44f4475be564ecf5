/* Many small allocations that never move and are freed together. Not thread-safe. */
#ifndef ILP_ARENA_H
#define ILP_ARENA_H

#include <stddef.h>

struct arena;

struct arena *arena_create(void);

/* Accepts NULL. */
void arena_destroy(struct arena *arena);

/* Returns uninitialised memory aligned to 8 bytes. */
void *arena_take(struct arena *arena, size_t size);
void *arena_copy(struct arena *arena, const void *bytes, size_t size);

/* Forgets every allocation, keeping one block for reuse. */
void arena_reset(struct arena *arena);

/* Bytes held. */
size_t arena_size(const struct arena *arena);

#endif
