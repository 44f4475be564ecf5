#include "workers/reasoners/ilp/arena.h"

#include <glib.h>
#include <string.h>

#define BLOCK_BYTES ((size_t)1 << 16)

struct arena {
    GPtrArray *blocks;
    char *next;
    size_t left, size;
};

struct arena *arena_create(void)
{
    struct arena *arena = g_new0(struct arena, 1);
    arena->blocks = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(arena->blocks, g_malloc(BLOCK_BYTES));
    arena_reset(arena);
    return arena;
}

void arena_destroy(struct arena *arena)
{
    if (arena)
        g_ptr_array_unref(arena->blocks);
    g_free(arena);
}

void *arena_take(struct arena *arena, size_t size)
{
    size = (size + 7) & ~(size_t)7;
    if (size > arena->left) {
        arena->left = MAX(size, BLOCK_BYTES);
        arena->size += arena->left;
        arena->next = g_malloc(arena->left);
        g_ptr_array_add(arena->blocks, arena->next);
    }
    arena->left -= size;
    arena->next += size;
    return arena->next - size;
}

void *arena_copy(struct arena *arena, const void *bytes, size_t size)
{
    void *copy = arena_take(arena, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

void arena_reset(struct arena *arena)
{
    if (arena->blocks->len > 1)
        g_ptr_array_set_size(arena->blocks, 1);
    arena->next = arena->blocks->pdata[0];
    arena->left = arena->size = BLOCK_BYTES;
}

size_t arena_size(const struct arena *arena)
{
    return arena->size;
}
