#include "workers/reasoners/ilp/dilemmas.h"

#include <stdlib.h>
#include <string.h>

#define MAX_WORDS (DILEMMAS_MAX_COLUMNS / 64)
#define MOST_NEGATIVES 4 /* in one dilemma */
#define PAID_BY_SIZE 2   /* when no more columns are left, their sizes are tried first */

/* Examples that the same columns cover. */
struct kind {
    const uint64_t *columns;
    uint32_t bit; /* of one of them */
    uint64_t weight;
};

/* A kind that is still open, in one call of dilemmas_bound. */
struct party {
    const uint64_t *columns;
    uint32_t count;  /* of allowed columns */
    uint64_t weight; /* not yet used in a dilemma */
};

struct dilemmas {
    const struct columns *pool;
    uint32_t words;
    uint64_t *transposed; /* by bit: the set of columns */
    GArray *kinds[2];     /* positive, negative */
    struct party *parties[2], *sorted;
    uint32_t counts[2];
    uint64_t sizes[DILEMMAS_MAX_COLUMNS]; /* not yet used */
};

static GArray *find_kinds(const struct dilemmas *dilemmas, const struct weights *weights,
                          uint32_t first, uint32_t count)
{
    GArray *kinds = g_array_new(false, false, sizeof(struct kind));
    struct tuples seen = tuples_start(2, 0);
    for (uint32_t bit = first; bit < first + count; bit++) {
        struct kind kind = {dilemmas->transposed + (size_t)bit * dilemmas->words, bit, 0};
        uint64_t hash = bits_hash(kind.columns, dilemmas->words);
        uint32_t index = tuples_add_key(&seen, hash);
        if (index == kinds->len)
            g_array_append_val(kinds, kind);
        g_array_index(kinds, struct kind, index).weight +=
            first == 0 ? weights->of[bit] : COST_UNIT;
    }
    tuples_finish(&seen);
    return kinds;
}

struct dilemmas *dilemmas_create(const struct columns *pool, const struct weights *weights)
{
    const struct sample *sample = pool->sample;
    struct dilemmas *dilemmas = g_new0(struct dilemmas, 1);
    dilemmas->pool = pool;
    dilemmas->words = bits_words(pool->columns->len);
    dilemmas->transposed = g_new0(uint64_t, (size_t)sample->words * 64 * dilemmas->words + 1);
    for (guint i = 0; i < pool->columns->len; i++)
        BITS_FOR (bit, ((const struct column *)pool->columns->pdata[i])->cover, sample->words)
            bits_set(dilemmas->transposed + (size_t)bit * dilemmas->words, i);
    dilemmas->kinds[0] = find_kinds(dilemmas, weights, 0, sample->positive_count);
    dilemmas->kinds[1] =
        find_kinds(dilemmas, weights, sample->positive_words * 64, sample->negative_count);
    for (int side = 0; side < 2; side++)
        dilemmas->parties[side] = g_new(struct party, dilemmas->kinds[side]->len + 1);
    dilemmas->sorted =
        g_new(struct party, MAX(dilemmas->kinds[0]->len, dilemmas->kinds[1]->len) + 1);
    return dilemmas;
}

void dilemmas_destroy(struct dilemmas *dilemmas)
{
    if (!dilemmas)
        return;
    for (int side = 0; side < 2; side++) {
        g_array_unref(dilemmas->kinds[side]);
        g_free(dilemmas->parties[side]);
    }
    g_free(dilemmas->sorted);
    g_free(dilemmas->transposed);
    g_free(dilemmas);
}

static inline uint32_t count_common(const uint64_t *a, const uint64_t *b, uint32_t words)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < words; i++)
        count += bits_in_word(a[i] & b[i]);
    return count;
}

/* Lists one side's open kinds, those in the fewest columns first. Returns the weight of those that
 * are in none. */
COUNTS_BITS static uint64_t list_parties(struct dilemmas *dilemmas, int side,
                                         const uint64_t *allowed, const uint64_t *covered)
{
    uint32_t most = bits_count(allowed, dilemmas->words), count = 0,
             starts[DILEMMAS_MAX_COLUMNS + 2];
    memset(starts, 0, (most + 2) * sizeof *starts);
    uint64_t beyond_reach = 0;
    for (guint i = 0; i < dilemmas->kinds[side]->len; i++) {
        const struct kind *kind = &g_array_index(dilemmas->kinds[side], struct kind, i);
        if (bits_test(covered, kind->bit))
            continue;
        struct party party = {kind->columns, count_common(kind->columns, allowed, dilemmas->words),
                              kind->weight};
        if (party.count == 0) {
            beyond_reach += party.weight;
            continue;
        }
        dilemmas->sorted[count++] = party;
        starts[party.count + 1]++;
    }
    for (uint32_t i = 1; i <= most; i++)
        starts[i + 1] += starts[i];
    for (uint32_t i = 0; i < count; i++)
        dilemmas->parties[side][starts[dilemmas->sorted[i].count]++] = dilemmas->sorted[i];
    dilemmas->counts[side] = count;
    return beyond_reach;
}

/* The negative in most of `columns`; among equals the one in fewest others. */
static inline struct party *best_negative(struct dilemmas *dilemmas, const uint64_t *columns,
                                          uint32_t count, int64_t *work)
{
    struct party *best = NULL;
    uint32_t most = 0, i = 0;
    for (; i < dilemmas->counts[1] && most < count; i++) {
        struct party *negative = &dilemmas->parties[1][i];
        if (negative->count <= most || !negative->weight)
            continue;
        uint32_t common = count_common(negative->columns, columns, dilemmas->words);
        if (common > most) {
            most = common;
            best = negative;
        }
    }
    *work += i / 8;
    return best;
}

static uint64_t size_left(const struct dilemmas *dilemmas, const uint64_t *columns)
{
    uint64_t least = UINT64_MAX;
    BITS_FOR (column, columns, dilemmas->words)
        least = MIN(least, dilemmas->sizes[column]);
    return least;
}

/* Forms one dilemma around the positive and returns its weight, which may be 0. */
COUNTS_BITS static uint64_t form_dilemma(struct dilemmas *dilemmas, const struct party *positive,
                                         const uint64_t *allowed, int64_t *work)
{
    uint64_t columns[MAX_WORDS] = {0}, weight = positive->weight;
    bits_and(columns, positive->columns, allowed, dilemmas->words);
    struct party *negatives[MOST_NEGATIVES];
    uint32_t negative_count = 0;
    for (uint32_t left = positive->count; left > 0 && negative_count < MOST_NEGATIVES;) {
        if (left <= PAID_BY_SIZE && size_left(dilemmas, columns) > 0)
            break;
        struct party *negative = best_negative(dilemmas, columns, left, work);
        if (!negative)
            break;
        negatives[negative_count++] = negative;
        weight = MIN(weight, negative->weight);
        for (uint32_t i = 0; i < dilemmas->words; i++)
            columns[i] &= ~negative->columns[i];
        left = bits_count(columns, dilemmas->words);
    }
    uint64_t affordable = size_left(dilemmas, columns);
    weight = MIN(weight, affordable);
    BITS_FOR (column, columns, dilemmas->words)
        dilemmas->sizes[column] -= weight;
    for (uint32_t i = 0; i < negative_count; i++)
        negatives[i]->weight -= weight;
    return weight;
}

uint64_t dilemmas_bound(struct dilemmas *dilemmas, const uint64_t *allowed, const uint64_t *covered,
                        uint64_t enough, int64_t *work)
{
    uint64_t bound = list_parties(dilemmas, 0, allowed, covered), open = 0;
    list_parties(dilemmas, 1, allowed, covered);
    *work += (dilemmas->kinds[0]->len + dilemmas->kinds[1]->len) / 4;
    BITS_FOR (column, allowed, dilemmas->words)
        dilemmas->sizes[column] =
            ((const struct column *)dilemmas->pool->columns->pdata[column])->size * COST_UNIT;
    for (uint32_t i = 0; i < dilemmas->counts[0]; i++)
        open += dilemmas->parties[0][i].weight;
    for (uint32_t i = 0; i < dilemmas->counts[0] && bound <= enough && bound + open > enough; i++) {
        struct party *positive = &dilemmas->parties[0][i];
        open -= positive->weight;
        for (uint64_t weight = 1; weight && positive->weight; positive->weight -= weight)
            bound += weight = form_dilemma(dilemmas, positive, allowed, work);
    }
    return bound;
}
