#include "workers/reasoners/ilp/columns.h"

#include <string.h>

static void free_column(void *data)
{
    struct column *column = data;
    g_free(column->verified);
    g_free(column->cover);
    g_free(column);
}

static guint row_bytes(const struct sample *sample)
{
    G_STATIC_ASSERT(sizeof(struct column_row) == sizeof(uint64_t));
    return (1 + sample->words) * (guint)sizeof(uint64_t);
}

struct columns *columns_create(const struct sample *sample)
{
    struct columns *pool = g_new(struct columns, 1);
    *pool =
        (struct columns){sample, g_ptr_array_new(), g_array_new(false, false, row_bytes(sample)),
                         g_ptr_array_new_with_free_func(free_column), 0};
    return pool;
}

void columns_destroy(struct columns *pool)
{
    if (!pool)
        return;
    g_ptr_array_unref(pool->columns);
    g_array_unref(pool->rows);
    g_ptr_array_unref(pool->owned);
    g_free(pool);
}

static inline bool covers_better(const struct sample *sample, const uint64_t *better,
                                 const uint64_t *worse)
{
    uint32_t first = sample->positive_words;
    if ((worse[0] & ~better[0]) | (sample->negative_words ? better[first] & ~worse[first] : 0))
        return false; /* as for most pairs, and by one branch that is easy to predict */
    return bits_subset(worse, better, sample->positive_words) &&
           bits_subset(sample_negatives(sample, better), sample_negatives(sample, worse),
                       sample->negative_words);
}

/* A program of several rules never displaces a plain rule, which combines more safely. */
bool columns_dominates(const struct columns *pool, const uint64_t *cover, uint32_t size, bool plain)
{
    for (guint i = 0; i < pool->rows->len; i++) {
        const struct column_row *row = columns_row(pool, i);
        if (covers_better(pool->sample, row->cover, cover) && row->size <= size &&
            (!plain || row->plain))
            return true;
    }
    return false;
}

static void drop(struct columns *pool, const bool *displaced)
{
    guint kept = 0;
    for (guint i = 0; i < pool->rows->len; i++) {
        if (!displaced[i] && kept < i) {
            pool->columns->pdata[kept] = pool->columns->pdata[i];
            memcpy(columns_row(pool, kept), columns_row(pool, i), row_bytes(pool->sample));
        }
        kept += !displaced[i];
    }
    g_ptr_array_set_size(pool->columns, (gint)kept);
    g_array_set_size(pool->rows, kept);
}

static void drop_dominated(struct columns *pool, const uint64_t *cover, uint32_t size, bool plain)
{
    g_autofree bool *displaced = g_new(bool, pool->rows->len);
    for (guint i = 0; i < pool->rows->len; i++) {
        const struct column_row *row = columns_row(pool, i);
        displaced[i] = covers_better(pool->sample, cover, row->cover) && size <= row->size &&
                       (plain || !row->plain);
    }
    drop(pool, displaced);
}

void columns_absorb(struct columns *pool, const bool *displaced, struct columns *other)
{
    drop(pool, displaced);
    g_ptr_array_extend(pool->columns, other->columns, NULL, NULL);
    g_array_append_vals(pool->rows, other->rows->data, other->rows->len);
    g_ptr_array_extend_and_steal(pool->owned, other->owned);
    other->owned = g_ptr_array_new();
    pool->version += other->version;
}

struct column *columns_offer(struct columns *pool, const struct program *program,
                             const uint64_t *cover)
{
    const struct sample *sample = pool->sample;
    uint32_t size = program_size(program);
    bool plain = program->clause_count == 1;
    if (columns_dominates(pool, cover, size, plain))
        return NULL;
    drop_dominated(pool, cover, size, plain);

    struct column *column = g_new(struct column, 1);
    *column = (struct column){
        .cover = g_memdup2(cover, sample->words * sizeof *cover),
        .size = size,
        .clean = bits_count(sample_negatives(sample, cover), sample->negative_words) == 0,
        .program = *program};
    g_ptr_array_add(pool->owned, column);
    g_ptr_array_add(pool->columns, column);
    g_array_set_size(pool->rows, pool->columns->len);
    struct column_row *row = columns_row(pool, pool->rows->len - 1);
    *row = (struct column_row){size, column->clean, plain};
    memcpy(row->cover, cover, sample->words * sizeof *cover);
    pool->version++;
    return column;
}
