#include "workers/reasoners/ilp/offers.h"

#include <string.h>

#define OFFERS_AT_ONCE 256
#define COLUMNS_PER_JOB 64

struct offers {
    struct hunt *hunt;
    uint32_t count;
    struct program programs[OFFERS_AT_ONCE];
    bool needless[OFFERS_AT_ONCE];
    uint64_t *covers;      /* [OFFERS_AT_ONCE][words] */
    struct columns *fresh; /* those of the offers that stay */
    bool *displaced;       /* by column of the pool */
};

struct offers *offers_open(struct hunt *hunt)
{
    struct offers *offers = g_new(struct offers, 1);
    offers->hunt = hunt;
    offers->count = 0;
    offers->covers = g_new(uint64_t, (size_t)OFFERS_AT_ONCE * hunt->sample->words);
    return offers;
}

static uint64_t *cover_of(const struct offers *offers, uint32_t index)
{
    return offers->covers + (size_t)index * offers->hunt->sample->words;
}

static void judge_offer(void *context, uint32_t job, struct tester *tester G_GNUC_UNUSED)
{
    struct offers *offers = context;
    const struct program *program = &offers->programs[job];
    offers->needless[job] = columns_dominates(offers->hunt->pool, cover_of(offers, job),
                                              program_size(program), program->clause_count == 1);
}

static void judge_columns(void *context, uint32_t job, struct tester *tester G_GNUC_UNUSED)
{
    const struct offers *offers = context;
    const struct columns *pool = offers->hunt->pool;
    for (guint i = job * COLUMNS_PER_JOB; i < MIN((job + 1) * COLUMNS_PER_JOB, pool->rows->len);
         i++) {
        const struct column_row *row = columns_row(pool, i);
        offers->displaced[i] = columns_dominates(offers->fresh, row->cover, row->size, row->plain);
    }
}

static void flush(struct offers *offers)
{
    struct hunt *hunt = offers->hunt;
    hunt_run(hunt, offers->count, judge_offer, offers);
    offers->fresh = columns_create(hunt->sample);
    for (uint32_t i = 0; i < offers->count; i++)
        if (!offers->needless[i])
            columns_offer(offers->fresh, &offers->programs[i], cover_of(offers, i));
    offers->count = 0;
    if (offers->fresh->columns->len > 0) {
        guint old = hunt->pool->columns->len;
        g_autofree bool *displaced = offers->displaced = g_new(bool, old);
        hunt_run(hunt, (old + COLUMNS_PER_JOB - 1) / COLUMNS_PER_JOB, judge_columns, offers);
        columns_absorb(hunt->pool, displaced, offers->fresh);
    }
    columns_destroy(offers->fresh);
}

void offers_add(struct offers *offers, const struct program *program, const uint64_t *cover)
{
    offers->programs[offers->count] = *program;
    memcpy(cover_of(offers, offers->count), cover, offers->hunt->sample->words * sizeof *cover);
    if (++offers->count == OFFERS_AT_ONCE)
        flush(offers);
}

void offers_close(struct offers *offers)
{
    if (offers->count > 0)
        flush(offers);
    g_free(offers->covers);
    g_free(offers);
}
