/* Learns a net's arcs by hill climbing on BIC (add, remove or reverse one), then its tables. */
#include <string.h>

#include "workers/reasoners/bayes/net.h"
#include "workers/reasoners/validation.h"

/* The imagined sightings of each cell of a table. */
static const double PRIOR_COUNT = 0.25;

struct climber {
    size_t scenes;
    uint8_t *states; /* [variable][scene] */
    uint16_t *cells; /* scratch, one for each scene */
    int max_parents;
    GHashTable *scores; /* from a variable and its parents */
    struct net net;
};

struct move {
    int from, to;
    bool reverse; /* else add or remove */
    double gain;
};

static void add_digit(const struct climber *climber, int variable)
{
    const uint8_t *states = climber->states + variable * climber->scenes;
    uint16_t *cells = climber->cells, base = (uint16_t)climber->net.variables[variable].states;
#pragma omp simd
    for (size_t i = 0; i < climber->scenes; i++)
        cells[i] = (uint16_t)(cells[i] * base + states[i]);
}

/* Returns how often each cell of the variable's table was seen, for the caller to free. */
static uint32_t *count_cells(const struct climber *climber, int variable)
{
    memset(climber->cells, 0, climber->scenes * sizeof *climber->cells);
    for (uint32_t rest = climber->net.variables[variable].parents; rest; rest &= rest - 1)
        add_digit(climber, __builtin_ctz(rest));
    add_digit(climber, variable);
    uint32_t *counts = g_new0(uint32_t, net_cells(&climber->net, variable));
    for (size_t i = 0; i < climber->scenes; i++)
        counts[climber->cells[i]]++;
    return counts;
}

static uint32_t row_total(const uint32_t *row, int states)
{
    uint32_t total = 0;
    for (int state = 0; state < states; state++)
        total += row[state];
    return total;
}

static double bic(const struct climber *climber, int variable)
{
    g_autofree uint32_t *counts = count_cells(climber, variable);
    int states = climber->net.variables[variable].states;
    double score = 0, row_price = 0.5 * log((double)climber->scenes) * (states - 1);
    for (size_t cell = 0; cell < net_cells(&climber->net, variable); cell++) {
        score += count_log_count(counts[cell]);
        if (cell % states == 0)
            score -= count_log_count(row_total(counts + cell, states)) + row_price;
    }
    return score;
}

/* The variable's score with the parents in `toggled` added or removed. */
static double score_with(struct climber *climber, int variable, uint32_t toggled)
{
    uint32_t *parents = &climber->net.variables[variable].parents;
    if (__builtin_popcount(*parents ^ toggled) > climber->max_parents)
        return -INFINITY;
    void *key = GUINT_TO_POINTER((*parents ^ toggled) * NET_VARIABLES + variable);
    double *score = g_hash_table_lookup(climber->scores, key);
    if (!score) {
        *parents ^= toggled;
        score = g_memdup2(&(double){bic(climber, variable)}, sizeof *score);
        *parents ^= toggled;
        g_hash_table_insert(climber->scores, key, score);
    }
    return *score;
}

static double toggle_gain(struct climber *climber, int from, int to)
{
    return score_with(climber, to, 1u << from) - score_with(climber, to, 0);
}

/* The variables of a set with all their ancestors. */
static uint32_t with_ancestors(const struct net *net, uint32_t set)
{
    for (uint32_t done = 0; set & ~done;) {
        int next = __builtin_ctz(set & ~done);
        done |= 1u << next;
        set |= net->variables[next].parents;
    }
    return set;
}

static void consider_arc(struct climber *climber, int from, int to, struct move *best)
{
    const struct net *net = &climber->net;
    uint32_t parents = net->variables[to].parents;
    if (with_ancestors(net, 1u << from) >> to & 1)
        return;
    double gain = toggle_gain(climber, from, to);
    if (gain > best->gain + 1e-6)
        *best = (struct move){from, to, false, gain};
    if (!(parents >> from & 1) || with_ancestors(net, parents ^ 1u << from) >> from & 1)
        return;
    gain += toggle_gain(climber, to, from);
    if (gain > best->gain + 1e-6)
        *best = (struct move){from, to, true, gain};
}

static void climb(struct climber *climber)
{
    for (;;) {
        struct move best = {0};
        for (int to = 0; to < climber->net.count; to++)
            for (int from = 0; from < climber->net.count; from++)
                consider_arc(climber, from, to, &best);
        if (best.gain == 0)
            return;
        climber->net.variables[best.to].parents ^= 1u << best.from;
        if (best.reverse)
            climber->net.variables[best.from].parents ^= 1u << best.to;
    }
}

static void fill_table(struct climber *climber, int index)
{
    struct net_variable *variable = &climber->net.variables[index];
    g_autofree uint32_t *counts = count_cells(climber, index);
    size_t cells = net_cells(&climber->net, index);
    variable->table = g_new(double, cells);
    for (size_t cell = 0; cell < cells; cell++) {
        uint32_t total = row_total(counts + cell - cell % variable->states, variable->states);
        variable->table[cell] =
            log((counts[cell] + PRIOR_COUNT) / (total + PRIOR_COUNT * variable->states));
    }
}

static double scene_log_odds(const struct climber *climber, const struct net *net, size_t scene)
{
    uint8_t states[NET_VARIABLES];
    for (int i = 0; i < net->count; i++)
        states[i] = climber->states[i * climber->scenes + scene];
    return net_log_odds(net, states);
}

static double fit_threshold(const struct climber *climber, const struct net *net,
                            const bool *labels)
{
    g_autofree float *chances = g_new(float, climber->scenes);
    for (size_t scene = 0; scene < climber->scenes; scene++)
        chances[scene] = (float)(1 / (1 + exp(-scene_log_odds(climber, net, scene))));
    double f1, chance = validation_threshold(chances, labels, climber->scenes, &f1);
    return log(chance / (1 - chance));
}

/* Minus the log likelihood of the labels given the features, plus a price for those it needs. */
static double classifier_cost(const struct climber *climber)
{
    const struct net *net = &climber->net;
    double cost = __builtin_popcount(net_blanket(net)) * log((double)climber->scenes);
    for (size_t scene = 0; scene < climber->scenes; scene++) {
        double log_odds = scene_log_odds(climber, net, scene);
        cost += log1p(exp(climber->states[scene] ? -log_odds : log_odds));
    }
    return cost;
}

struct net net_fit(const struct features *features, const struct net *variables, int max_parents)
{
    static const int sizes[] = {2, 3, 4, 5, 9, NET_VARIABLES};
    size_t scenes = features->scenes;
    g_autofree uint8_t *states = g_new(uint8_t, variables->count * scenes);
    g_autofree uint16_t *cells = g_new(uint16_t, scenes);
    g_autoptr(GHashTable) scores = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    memcpy(states, features->labels, scenes);
    for (int i = 1; i < variables->count; i++) {
        const struct net_variable *variable = &variables->variables[i];
        for (size_t scene = 0; scene < scenes; scene++)
            states[i * scenes + scene] =
                (uint8_t)net_state(variable, features_column(features, variable->feature)[scene]);
    }
    struct net best = {0};
    double lowest = INFINITY;
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        struct climber climber = {scenes, states, cells, max_parents, scores, *variables};
        climber.net.count = MIN(sizes[i], variables->count);
        climb(&climber);
        for (int variable = 0; variable < climber.net.count; variable++)
            fill_table(&climber, variable);
        double cost = classifier_cost(&climber);
        net_clear(cost < lowest ? &best : &climber.net);
        if (cost < lowest) {
            best = climber.net;
            lowest = cost;
        }
    }
    best.threshold = fit_threshold(&(struct climber){.scenes = scenes, .states = states}, &best,
                                   features->labels);
    return best;
}
