#include "workers/reasoners/search/likelihood.h"

#include <string.h>

/* Scenes are pooled by their odds, two bins to an octave, read off the bits of a float. */
enum { LOWEST_OCTAVE = -12, OCTAVES = 22, BINS = 2 * OCTAVES, CACHED_LITERALS = 128 };

/* A rising function cannot tell "at least 3" from "at least 4", as both order the scenes alike.
 * The cost on the likeliest facts can, so it gets a share, unless there is nothing to count. */
static const double LIKELIEST_SHARE = 0.2;

struct likelihood {
    struct vocabulary *vocabulary;
    GHashTable *chances; /* from a literal to its vector */
    float *members, *clause, *any;
    int *bins;
};

static unsigned literal_hash(const void *literal)
{
    return ints_hash(literal, sizeof(struct literal));
}

static gboolean literal_equal(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct literal)) == 0;
}

struct likelihood *likelihood_create(struct vocabulary *vocabulary)
{
    const struct planes *planes = vocabulary->planes;
    struct likelihood *likelihood = g_new(struct likelihood, 1);
    *likelihood =
        (struct likelihood){vocabulary,
                            g_hash_table_new_full(literal_hash, literal_equal, g_free, g_free),
                            g_new(float, planes->plane_words *WORD),
                            g_new(float, planes->words *WORD),
                            g_new(float, planes->words *WORD),
                            g_new(int, planes->words *WORD)};
    return likelihood;
}

void likelihood_destroy(struct likelihood *likelihood)
{
    g_hash_table_unref(likelihood->chances);
    g_free(likelihood->members);
    g_free(likelihood->clause);
    g_free(likelihood->any);
    g_free(likelihood->bins);
    g_free(likelihood);
}

void likelihood_set_error_rate(struct likelihood *likelihood, float rate)
{
    likelihood->vocabulary->error_rate = rate;
    g_hash_table_remove_all(likelihood->chances);
}

/* Valid until the next call. */
static const float *literal_chances(struct likelihood *likelihood, const struct literal *literal)
{
    const struct planes *planes = likelihood->vocabulary->planes;
    float *chances = g_hash_table_lookup(likelihood->chances, literal);
    if (chances)
        return chances;
    if (g_hash_table_size(likelihood->chances) == CACHED_LITERALS)
        g_hash_table_remove_all(likelihood->chances);
    chances = g_new(float, planes->words *WORD);
    description_chances(likelihood->vocabulary, &literal->description, likelihood->members);
    planes_count_chances(planes, likelihood->members, literal->low, literal->high, chances);
    g_hash_table_insert(likelihood->chances, g_memdup2(literal, sizeof *literal), chances);
    return chances;
}

WIDE static void draft_chances(struct likelihood *likelihood, const struct draft *draft)
{
    size_t count = likelihood->vocabulary->planes->words * WORD;
    float *any = likelihood->any, *all = likelihood->clause;
    memset(any, 0, count * sizeof *any);
    for (int c = 0; c < draft->count; c++) {
        const struct clause *clause = &draft->clauses[c];
        memcpy(all, literal_chances(likelihood, clause->literals), count * sizeof *all);
        for (int k = 1; k < clause->count; k++) {
            const float *chances = literal_chances(likelihood, &clause->literals[k]);
#pragma omp simd
            for (size_t i = 0; i < count; i++)
                all[i] *= chances[i];
        }
#pragma omp simd
        for (size_t i = 0; i < count; i++)
            any[i] += (1 - any[i]) * all[i];
    }
}

WIDE static void tally_by_odds(struct likelihood *likelihood, struct tally *tallies)
{
    const struct planes *planes = likelihood->vocabulary->planes;
    const float *chances = likelihood->any;
    int *bins = likelihood->bins, counts[4][BINS][2] = {0};
#pragma omp simd
    for (size_t i = 0; i < planes->scenes; i++) {
        union {
            float odds;
            int32_t bits;
        } number = {chances[i] / (1.0001f - chances[i])};
        int bin = number.bits / (1 << 22) - 2 * (127 + LOWEST_OCTAVE);
        bins[i] = MIN(MAX(bin, 0), BINS - 1);
    }
    for (size_t i = 0; i < planes->scenes; i++) /* four tables, so that no count waits for itself */
        counts[i % 4][bins[i]][planes->labels[i]]++;
    for (int i = 0; i < 4 * BINS; i++) {
        const int *pair = counts[i % 4][i / 4];
        tallies[i / 4] = tally_plus(tallies[i / 4], (struct tally){pair[0] + pair[1], pair[1]});
    }
}

/* Pools neighbours until the share of positives rises from each to the next. */
static double rising_cost(struct tally *tallies, int count)
{
    int pools = 0;
    for (int i = 0; i < count; i++) {
        struct tally pool = tallies[i];
        if (pool.total == 0)
            continue;
        while (pools > 0 && !tally_is_richer(pool, tallies[pools - 1]))
            pool = tally_plus(pool, tallies[--pools]);
        tallies[pools++] = pool;
    }
    double cost = 0.5 * pools; /* what fitting a rate gains by chance */
    for (int i = 0; i < pools; i++)
        cost += tally_cost(tallies[i]);
    return cost;
}

double likelihood_plain_cost(const struct likelihood *likelihood, const uint64_t *covered)
{
    const struct planes *planes = likelihood->vocabulary->planes;
    struct tally in = tally_of(planes, covered, planes->all);
    struct tally out = tally_minus(tally_of(planes, planes->all, planes->all), in);
    return rising_cost((struct tally[]){out, in}, 2);
}

double likelihood_cost(struct likelihood *likelihood, const struct draft *draft, double plain_cost)
{
    const struct planes *planes = likelihood->vocabulary->planes;
    if (planes->certain && likelihood->vocabulary->error_rate == 0)
        return plain_cost;
    struct tally tallies[BINS] = {0};
    draft_chances(likelihood, draft);
    tally_by_odds(likelihood, tallies);
    double share = planes->facts->object_count > 0 || planes->certain ? LIKELIEST_SHARE : 0;
    return share * plain_cost + (1 - share) * rising_cost(tallies, BINS);
}
