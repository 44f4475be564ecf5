#include "workers/reasoners/ilp/exchange.h"

#include "base/rng.h"

#define MOST_DROPPED 3     /* in one move */
#define MOVES_PER_COLUMN 4 /* without a new best, before giving up */
#define MOST_SETBACK 4     /* literals by which a move may be worse than the best and be kept */

struct walk {
    const struct combination *combination;
    const struct sample *sample;
    uint64_t *covered;
    int64_t budget;
};

/* The column that gains most, when what it costs is counted `thrift` times. */
COUNTS_BITS static struct column *best_addition(struct walk *walk, const struct column *barred,
                                                float thrift)
{
    const GPtrArray *columns = walk->combination->pool->columns;
    struct column *best = NULL;
    float best_merit = -G_MAXFLOAT;
    for (guint i = 0; i < columns->len; i++) {
        struct column *column = columns->pdata[i];
        uint64_t weight = weights_outside(walk->combination->weights, column->cover, walk->covered);
        uint64_t price = column->size * COST_UNIT;
        if (weight > price && !column->clean)
            price += COST_UNIT * bits_count_outside(sample_negatives(walk->sample, column->cover),
                                                    sample_negatives(walk->sample, walk->covered),
                                                    walk->sample->negative_words);
        float merit = (float)weight - thrift * (float)price;
        if (weight > price && merit > best_merit && column != barred && !column->alone) {
            best_merit = merit;
            best = column;
        }
    }
    walk->budget -= columns->len;
    return best;
}

/* Adds columns other than `barred` while that pays, then drops those that no longer do, the
 * first one last. Returns the cost. */
static uint64_t settle(struct walk *walk, GPtrArray *selection, const struct column *barred,
                       float thrift)
{
    const struct weights *weights = walk->combination->weights;
    combine_cost(weights, selection, walk->covered);
    for (struct column *next; (next = best_addition(walk, barred, thrift));) {
        g_ptr_array_add(selection, next);
        bits_or(walk->covered, walk->covered, next->cover, walk->sample->words);
    }
    uint64_t cost = combine_cost(weights, selection, walk->covered);
    walk->budget -= selection->len * selection->len / 2 + 16;
    for (guint i = selection->len; i-- > 0;) {
        void *column = g_ptr_array_remove_index(selection, i);
        uint64_t without = combine_cost(weights, selection, walk->covered);
        if (without > cost)
            g_ptr_array_insert(selection, (gint)i, column);
        cost = MIN(cost, without);
    }
    return cost;
}

/* Drops a few columns and may force one in. Returns the cost after settling. */
static uint64_t make_move(struct walk *walk, GPtrArray *selection, struct rng *rng)
{
    const GPtrArray *columns = walk->combination->pool->columns;
    const struct column *barred = NULL;
    for (uint32_t drops = rng_below(rng, MOST_DROPPED + 1); drops > 0 && selection->len > 0;
         drops--)
        barred = g_ptr_array_remove_index(selection, rng_below(rng, selection->len));
    struct column *forced = columns->pdata[rng_below(rng, columns->len)];
    if ((!barred || rng_below(rng, 2)) && !forced->alone)
        g_ptr_array_insert(selection, 0, forced);
    return settle(walk, selection, barred, (float)(1u << rng_below(rng, 3)));
}

bool exchange_columns(struct combination *combination, int64_t budget)
{
    const struct columns *pool = combination->pool;
    g_autofree uint64_t *covered = g_new(uint64_t, pool->sample->words);
    struct walk walk = {combination, pool->sample, covered, budget};
    g_autoptr(GPtrArray) current = g_ptr_array_new();
    for (guint i = 0; i < combination->selection->len; i++)
        if (!((struct column *)combination->selection->pdata[i])->alone)
            g_ptr_array_add(current, combination->selection->pdata[i]);
    uint64_t best = settle(&walk, current, NULL, 1), cost = best;
    combine_record(combination, current, best);
    struct rng rng = rng_keyed(pool->version, (uint64_t)budget, 0);
    for (guint idle = 0; idle < MOVES_PER_COLUMN * pool->columns->len; idle++) {
        if (walk.budget < 0 || (combination->first && combination->found) ||
            stop_due(combination->stop))
            break;
        g_autoptr(GPtrArray) trial = g_ptr_array_copy(current, NULL, NULL);
        uint64_t trial_cost = make_move(&walk, trial, &rng);
        if (trial_cost > MAX(cost, best + rng_below(&rng, MOST_SETBACK + 1) * COST_UNIT))
            continue;
        g_ptr_array_unref(current);
        current = g_steal_pointer(&trial);
        cost = trial_cost;
        combine_record(combination, current, cost);
        idle = cost < best ? 0 : idle;
        best = MIN(best, cost);
    }
    return walk.budget >= 0;
}
