#include "workers/reasoners/ilp/columns.h"

static void free_column(void *data)
{
    struct column *column = data;
    g_free(column->verified);
    g_free(column->cover);
    g_free(column);
}

struct columns *columns_create(const struct sample *sample)
{
    struct columns *pool = g_new(struct columns, 1);
    *pool =
        (struct columns){sample, g_ptr_array_new(), g_ptr_array_new_with_free_func(free_column), 0};
    return pool;
}

void columns_destroy(struct columns *pool)
{
    if (!pool)
        return;
    g_ptr_array_unref(pool->columns);
    g_ptr_array_unref(pool->owned);
    g_free(pool);
}

static inline bool covers_better(const struct sample *sample, const uint64_t *better,
                                 const uint64_t *worse)
{
    return bits_subset(worse, better, sample->positive_words) &&
           bits_subset(sample_negatives(sample, better), sample_negatives(sample, worse),
                       sample->negative_words);
}

/* A program of several rules never displaces a plain rule, which combines more safely. */
bool columns_dominates(const struct columns *pool, const uint64_t *cover, uint32_t size, bool plain)
{
    for (guint i = 0; i < pool->columns->len; i++) {
        const struct column *column = pool->columns->pdata[i];
        if (column->size <= size && covers_better(pool->sample, column->cover, cover) &&
            (!plain || column->program.clause_count == 1))
            return true;
    }
    return false;
}

struct column *columns_offer(struct columns *pool, const struct program *program,
                             const uint64_t *cover)
{
    const struct sample *sample = pool->sample;
    uint32_t size = program_size(program), kept = 0;
    bool plain = program->clause_count == 1;
    if (columns_dominates(pool, cover, size, plain))
        return NULL;
    for (guint i = 0; i < pool->columns->len; i++) {
        struct column *old = pool->columns->pdata[i];
        if (size > old->size || !covers_better(sample, cover, old->cover) ||
            (!plain && old->program.clause_count == 1))
            pool->columns->pdata[kept++] = old;
    }
    g_ptr_array_set_size(pool->columns, (gint)kept);

    struct column *column = g_new(struct column, 1);
    *column = (struct column){
        .cover = g_memdup2(cover, sample->words * sizeof *cover),
        .size = size,
        .clean = bits_count(sample_negatives(sample, cover), sample->negative_words) == 0,
        .program = *program};
    g_ptr_array_add(pool->owned, column);
    g_ptr_array_add(pool->columns, column);
    pool->version++;
    return column;
}
