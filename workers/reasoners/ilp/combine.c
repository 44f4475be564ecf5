#include "workers/reasoners/ilp/combine.h"

#include <stdlib.h>
#include <string.h>

#include "workers/reasoners/ilp/dilemmas.h"

#define TURNS_PER_BOUND 4   /* options decided between two looks for dilemmas */
#define EXAMPLES_COMPARED 8 /* when choosing the one to branch on */

COUNTS_BITS uint64_t combine_cost(const struct weights *weights, const GPtrArray *selection,
                                  uint64_t *cover)
{
    const struct sample *sample = weights->sample;
    uint64_t units = 0;
    memset(cover, 0, sample->words * sizeof *cover);
    for (guint i = 0; i < selection->len; i++) {
        const struct column *column = selection->pdata[i];
        bits_or(cover, cover, column->cover, sample->words);
        units += column->size;
    }
    units += bits_count(sample_negatives(sample, cover), sample->negative_words);
    return units * COST_UNIT + weights->total - weights_sum(weights, cover);
}

void combine_record(struct combination *combination, const GPtrArray *selection, uint64_t cost)
{
    if (cost > combination->ceiling || (combination->found && cost >= combination->cost))
        return;
    g_ptr_array_set_size(combination->selection, 0);
    g_ptr_array_extend(combination->selection, (GPtrArray *)selection, NULL, NULL);
    combination->found = true;
    combination->cost = cost;
    combination->ceiling = cost - MIN(cost, COST_UNIT);
}

/* What a column would add to a selection. */
struct option {
    struct column *column;
    uint64_t weight; /* of the positives */
    uint32_t negatives;
    uint32_t index; /* in the pool */
    float price;    /* size by weight */
};

static inline struct option appraise(const struct weights *weights, struct column *column,
                                     const uint64_t *covered)
{
    const struct sample *sample = weights->sample;
    struct option option = {column, weights_outside(weights, column->cover, covered), 0, 0, 0};
    if (!column->clean && option.weight > column->size * COST_UNIT)
        option.negatives =
            bits_count_outside(sample_negatives(sample, column->cover),
                               sample_negatives(sample, covered), sample->negative_words);
    option.price = (float)(column->size * COST_UNIT) / (float)MAX(option.weight, 1);
    return option;
}

struct branching {
    struct combination *combination;
    const struct sample *sample;
    GPtrArray *chosen;
    uint64_t *scratch;         /* two covers */
    struct dilemmas *dilemmas; /* NULL if there are no negatives, or too many columns */
    bool abandoned;
};

static int by_price(const void *first, const void *second)
{
    const struct option *a = first, *b = second;
    return (a->price > b->price) - (a->price < b->price);
}

/* Charges each open positive its share of the cheapest option that covers it, or else its weight.
 * No selection pays less. Leaves the positives that were charged last, and so most, in `dearest`.
 */
static uint64_t least_charge(const struct branching *branching, const uint64_t *covered,
                             const struct option *options, uint32_t count, uint64_t *dearest)
{
    const struct weights *weights = branching->combination->weights;
    uint32_t words = branching->sample->positive_words;
    uint64_t *charged = memcpy(branching->scratch, covered, words * sizeof *covered);
    uint64_t charge = 0;
    for (uint32_t i = 0; i < count; i++) {
        const struct column *column = options[i].column;
        if (bits_subset(column->cover, charged, words))
            continue;
        double share =
            (double)weights_outside(weights, column->cover, charged) / (double)options[i].weight;
        charge += (uint64_t)(share * (double)(column->size * COST_UNIT));
        for (uint32_t word = 0; word < words; word++)
            dearest[word] = column->cover[word] & ~charged[word];
        bits_or(charged, charged, column->cover, words);
    }
    return charge + weights->total - weights_sum(weights, charged);
}

/* Of the first few of `dearest`, the positive that the fewest options cover. */
static uint32_t scarcest(const struct branching *branching, const uint64_t *dearest,
                         const struct option *options, uint32_t count)
{
    uint32_t best = 0, fewest = UINT32_MAX, compared = 0;
    BITS_FOR (bit, dearest, branching->sample->positive_words) {
        uint32_t covering = 0;
        for (uint32_t i = 0; i < count; i++)
            covering += bits_test(options[i].column->cover, bit);
        if (covering < fewest) {
            fewest = covering;
            best = bit;
        }
        if (++compared == EXAMPLES_COMPARED)
            break;
    }
    return best;
}

/* The option to decide next: the one with the most new negatives, or if none has any, the
 * cheapest that covers a scarce positive. */
static uint32_t next_option(const struct branching *branching, const uint64_t *dearest,
                            const struct option *options, uint32_t count, uint32_t *positive)
{
    uint32_t worst = 0;
    for (uint32_t i = 1; i < count; i++)
        worst = options[i].negatives > options[worst].negatives ? i : worst;
    if (options[worst].negatives > 0)
        return worst;
    for (;; *positive = scarcest(branching, dearest, options, count))
        for (uint32_t i = 0; *positive != UINT32_MAX && i < count; i++)
            if (bits_test(options[i].column->cover, *positive))
                return i;
}

static bool is_hopeless(const struct branching *branching, const uint64_t *covered, uint64_t spent,
                        const struct option *options, uint32_t count)
{
    if (!branching->dilemmas)
        return false;
    uint64_t allowed[DILEMMAS_MAX_COLUMNS / 64] = {0},
                                            spare = branching->combination->ceiling - spent;
    for (uint32_t i = 0; i < count; i++)
        bits_set(allowed, options[i].index);
    int64_t work = 0;
    bool hopeless = dilemmas_bound(branching->dilemmas, allowed, covered, spare, &work) > spare;
    branching->combination->budget -= work;
    return hopeless;
}

/* `spent` pays for the chosen columns and their negatives. */
COUNTS_BITS static void branch(struct branching *branching, const uint64_t *covered, uint64_t spent,
                               const struct option *offered, uint32_t offered_count)
{
    struct combination *combination = branching->combination;
    const struct weights *weights = combination->weights;
    combine_record(combination, branching->chosen,
                   spent + weights->total - weights_sum(weights, covered));
    g_autofree struct option *options = g_new(struct option, offered_count + 1);
    g_autofree uint64_t *extended = g_new(uint64_t, branching->sample->words);
    uint32_t count = 0, turn = 0, positive = UINT32_MAX;
    for (uint32_t i = 0; i < offered_count; i++) {
        struct option option = appraise(weights, offered[i].column, covered);
        option.index = offered[i].index;
        if (option.weight > option.column->size * COST_UNIT &&
            spent + (option.column->size + option.negatives) * COST_UNIT <= combination->ceiling)
            options[count++] = option;
    }
    qsort(options, count, sizeof *options, by_price);
    combination->budget -= 4 * offered_count + 16;
    uint64_t *dearest = branching->scratch + branching->sample->words;
    while (count > 0 && !(combination->first && combination->found)) {
        uint64_t least = spent + least_charge(branching, covered, options, count, dearest);
        if (least > combination->ceiling ||
            (turn++ % TURNS_PER_BOUND == 0 &&
             is_hopeless(branching, covered, spent, options, count)))
            return;
        branching->abandoned |= (combination->budget -= count) < 0 || stop_due(combination->stop);
        if (branching->abandoned)
            return;
        uint32_t next = next_option(branching, dearest, options, count, &positive);
        struct option taken = options[next];
        memmove(options + next, options + next + 1, (--count - next) * sizeof *options);
        if (least + taken.negatives * COST_UNIT > combination->ceiling)
            continue;
        bits_or(extended, covered, taken.column->cover, branching->sample->words);
        g_ptr_array_add(branching->chosen, taken.column);
        branch(branching, extended, spent + (taken.column->size + taken.negatives) * COST_UNIT,
               options, count);
        g_ptr_array_remove_index(branching->chosen, branching->chosen->len - 1);
    }
}

bool combine_exactly(struct combination *combination)
{
    const struct columns *pool = combination->pool;
    g_autofree uint64_t *covers = g_new0(uint64_t, 3 * (size_t)pool->sample->words);
    g_autofree struct option *options = g_new(struct option, pool->columns->len + 1);
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    uint32_t count = 0;
    bool clean = true;
    for (guint i = 0; i < pool->columns->len; i++) {
        struct column *column = pool->columns->pdata[i];
        clean &= column->clean;
        if (!column->alone)
            options[count++] = (struct option){.column = column, .index = i};
    }
    struct branching branching = {combination, pool->sample, chosen, covers + pool->sample->words,
                                  NULL,        false};
    if (!clean && pool->columns->len <= DILEMMAS_MAX_COLUMNS)
        branching.dilemmas = dilemmas_create(pool, combination->weights);
    branch(&branching, covers, 0, options, count);
    dilemmas_destroy(branching.dilemmas);
    return !branching.abandoned;
}
