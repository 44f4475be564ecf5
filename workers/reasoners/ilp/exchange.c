#include "workers/reasoners/ilp/exchange.h"

#include "base/rng.h"

#define MOST_DROPPED 3     /* in one move */
#define MOVES_PER_COLUMN 4 /* without a new best, before giving up */
#define MOST_SETBACK 4     /* literals by which a move may be worse than the best and be kept */
#define MOVES_PER_LEG 32   /* that a walk makes before the walks compare their results */
#define MOST_WALKS 32
#define LEGS_PER_WALK 4  /* that the budget must allow, for another walk to be worth having */
#define SCANS_PER_MOVE 4 /* of the pool, roughly */

/* The scratch space of one move. */
struct step {
    const struct combination *combination;
    const struct sample *sample;
    uint64_t *covered;
    uint32_t *open, open_count; /* the columns whose new positives still outweigh their size */
    int64_t work;
};

struct move {
    GPtrArray *selection;
    uint64_t cost;
    int64_t work;
};

struct walk {
    const struct combination *combination;
    struct rng rng;
    struct move current;
    struct move best; /* the selection is NULL until this leg has bettered the cost */
    int64_t budget;   /* of this leg */
    uint32_t moves;   /* in this leg */
};

/* The column that gains most, when what it costs is counted `thrift` times. */
COUNTS_BITS static struct column *best_addition(struct step *step, const struct column *barred,
                                                float thrift)
{
    const struct columns *pool = step->combination->pool;
    const struct sample *sample = step->sample;
    struct column *best = NULL;
    float best_merit = -G_MAXFLOAT;
    uint32_t kept = 0;
    for (uint32_t i = 0, count = step->open_count; i < count; i++) {
        uint32_t index = step->open[i];
        const struct column_row *row = columns_row(pool, index);
        uint64_t weight = weights_outside(step->combination->weights, row->cover, step->covered);
        uint64_t price = row->size * COST_UNIT;
        step->open[kept] = index;
        kept += weight > price;
        if (weight <= price || (float)weight - thrift * (float)price <= best_merit)
            continue;
        if (!row->clean)
            price += COST_UNIT * bits_count_outside(sample_negatives(sample, row->cover),
                                                    sample_negatives(sample, step->covered),
                                                    sample->negative_words);
        float merit = (float)weight - thrift * (float)price;
        struct column *column = pool->columns->pdata[index];
        if (weight > price && merit > best_merit && column != barred && !column->alone) {
            best_merit = merit;
            best = column;
        }
    }
    step->open_count = kept;
    step->work += pool->columns->len;
    return best;
}

/* Drops the columns that do not pay, the first one last. Returns the cost. */
static uint64_t drop_idle(struct step *step, GPtrArray *selection)
{
    const struct weights *weights = step->combination->weights;
    uint64_t cost = combine_cost(weights, selection, step->covered);
    step->work += selection->len * selection->len / 2 + 16;
    for (guint i = selection->len; i-- > 0;) {
        void *column = g_ptr_array_remove_index(selection, i);
        uint64_t without = combine_cost(weights, selection, step->covered);
        if (without > cost)
            g_ptr_array_insert(selection, (gint)i, column);
        cost = MIN(cost, without);
    }
    return cost;
}

/* Adds columns other than `barred` while that pays, then drops those that no longer do. */
static struct move settle(const struct combination *combination, GPtrArray *selection,
                          const struct column *barred, float thrift)
{
    const struct columns *pool = combination->pool;
    g_autofree uint64_t *covered = g_new(uint64_t, pool->sample->words);
    g_autofree uint32_t *open = g_new(uint32_t, pool->columns->len);
    struct step step = {combination, pool->sample, covered, open, pool->columns->len, 0};
    for (uint32_t i = 0; i < step.open_count; i++)
        open[i] = i;
    combine_cost(combination->weights, selection, covered);
    for (struct column *next; (next = best_addition(&step, barred, thrift));) {
        g_ptr_array_add(selection, next);
        bits_or(covered, covered, next->cover, pool->sample->words);
    }
    uint64_t cost = drop_idle(&step, selection);
    return (struct move){selection, cost, step.work};
}

/* Drops a few columns, may force one in, and settles. */
static struct move make_move(struct walk *walk)
{
    const GPtrArray *columns = walk->combination->pool->columns;
    GPtrArray *selection = g_ptr_array_copy(walk->current.selection, NULL, NULL);
    struct rng *rng = &walk->rng;
    const struct column *barred = NULL;
    for (uint32_t drops = rng_below(rng, MOST_DROPPED + 1); drops > 0 && selection->len > 0;
         drops--)
        barred = g_ptr_array_remove_index(selection, rng_below(rng, selection->len));
    struct column *forced = columns->pdata[rng_below(rng, columns->len)];
    if ((!barred || rng_below(rng, 2)) && !forced->alone)
        g_ptr_array_insert(selection, 0, forced);
    return settle(walk->combination, selection, barred, (float)(1u << rng_below(rng, 3)));
}

static void move_assign(struct move *target, const struct move *source)
{
    g_clear_pointer(&target->selection, g_ptr_array_unref);
    *target = (struct move){g_ptr_array_copy(source->selection, NULL, NULL), source->cost, 0};
}

static bool is_enough(const struct combination *combination, uint64_t cost)
{
    return combination->first && cost <= combination->ceiling;
}

static void walk_leg(void *context, uint32_t job, struct tester *tester G_GNUC_UNUSED)
{
    struct walk own = ((struct walk *)context)[job], *walk = &own; /* shares no cache line */
    for (; walk->moves < MOVES_PER_LEG && walk->budget >= 0 &&
           !is_enough(walk->combination, walk->best.cost) && !stop_due(walk->combination->stop);
         walk->moves++) {
        struct move move = make_move(walk);
        walk->budget -= move.work;
        uint64_t setback = rng_below(&walk->rng, MOST_SETBACK + 1) * COST_UNIT;
        if (move.cost <= MAX(walk->current.cost, walk->best.cost + setback))
            move_assign(&walk->current, &move);
        if (move.cost < walk->best.cost)
            move_assign(&walk->best, &move);
        g_ptr_array_unref(move.selection);
    }
    ((struct walk *)context)[job] = own;
}

/* The walks, and what they have found together. */
struct party {
    struct walk walks[MOST_WALKS];
    uint32_t count;
    struct move best;
    int64_t budget;
    uint64_t idle; /* moves since the best was found */
};

/* Each walk goes one leg. If one finds a new best, all go on from there. */
static void walk_together(struct hunt *hunt, struct party *party)
{
    int64_t share = party->budget / party->count;
    for (struct walk *walk = party->walks; walk < party->walks + party->count; walk++)
        *walk = (struct walk){walk->combination,          walk->rng, walk->current,
                              {.cost = party->best.cost}, share,     0};
    hunt_run_long(hunt, party->count, walk_leg, party->walks);
    uint64_t before = party->best.cost;
    for (struct walk *walk = party->walks; walk < party->walks + party->count; walk++) {
        party->budget -= share - walk->budget;
        party->idle += walk->moves;
        if (walk->best.cost < party->best.cost)
            move_assign(&party->best, &walk->best);
        g_clear_pointer(&walk->best.selection, g_ptr_array_unref);
    }
    if (party->best.cost == before)
        return;
    party->idle = 0;
    for (uint32_t i = 0; i < party->count; i++)
        move_assign(&party->walks[i].current, &party->best);
}

bool exchange_columns(struct hunt *hunt, struct combination *combination, int64_t budget)
{
    const struct columns *pool = combination->pool;
    GPtrArray *start = g_ptr_array_new();
    for (guint i = 0; i < combination->selection->len; i++)
        if (!((struct column *)combination->selection->pdata[i])->alone)
            g_ptr_array_add(start, combination->selection->pdata[i]);
    struct party party = {.best = settle(combination, start, NULL, 1)};
    party.budget = budget - party.best.work;
    int64_t patience = (int64_t)MOVES_PER_COLUMN * pool->columns->len;
    int64_t moves = MIN(patience, budget / (SCANS_PER_MOVE * pool->columns->len + 1));
    party.count =
        1u << (g_bit_storage(CLAMP(moves / (MOVES_PER_LEG * LEGS_PER_WALK), 1, MOST_WALKS)) - 1);
    for (uint32_t i = 0; i < party.count; i++) {
        party.walks[i] = (struct walk){.combination = combination,
                                       .rng = rng_keyed(pool->version, (uint64_t)budget, i)};
        move_assign(&party.walks[i].current, &party.best);
    }
    while ((int64_t)party.idle < patience && party.budget >= 0 &&
           !is_enough(combination, party.best.cost) && !stop_due(combination->stop))
        walk_together(hunt, &party);
    combine_record(combination, party.best.selection, party.best.cost);
    g_ptr_array_unref(party.best.selection);
    for (uint32_t i = 0; i < party.count; i++)
        g_ptr_array_unref(party.walks[i].current.selection);
    return party.budget >= 0;
}
