/* Turns features into a net's variables.
 *
 * Each feature is cut into a few states where that helps to tell the label. Features are then
 * picked in turn by what they add to each of those already picked (Fleuret's conditional mutual
 * information), since many are near copies, which a net would count twice.
 */
#include "workers/reasoners/bayes/net.h"

struct candidate {
    struct net_variable variable;
    double worth; /* in nats; can only fall as it is compared with more variables */
    int compared; /* the variables that it has been compared with */
};

static struct tally sum_of(const struct tally *tallies, int low, int high)
{
    struct tally sum = {0};
    for (int level = low; level <= high; level++)
        sum = tally_plus(sum, tallies[level]);
    return sum;
}

static struct cut best_further_cut(const struct net_variable *variable, const struct tally *tallies)
{
    struct cut best = {0, -INFINITY};
    for (int state = 0; state < variable->states; state++) {
        int low = state ? variable->cuts[state - 1] : 0;
        int high = (state < variable->states - 1 ? variable->cuts[state] : LEVELS) - 1;
        struct cut cut =
            feature_best_cut(tallies, low, high, sum_of(tallies, low, high), tally_cost);
        if (cut.gain > best.gain)
            best = cut;
    }
    return best;
}

static struct candidate discretise(const struct features *features, int feature)
{
    struct tally tallies[LEVELS] = {{0}};
    features_tally(features, features_column(features, feature), tallies);
    struct candidate candidate = {{.feature = feature, .states = 1}, 0, 1};
    struct net_variable *variable = &candidate.variable;
    double price = log((double)features->scenes);
    while (variable->states < NET_STATES) {
        struct cut cut = best_further_cut(variable, tallies);
        if (cut.level == 0 || (cut.gain < price && variable->states > 1))
            break;
        int at = variable->states++ - 1;
        for (; at > 0 && variable->cuts[at - 1] > cut.level; at--)
            variable->cuts[at] = variable->cuts[at - 1];
        variable->cuts[at] = cut.level;
        candidate.worth += cut.gain - price / 2;
    }
    if (variable->states == 1)
        candidate.worth = -INFINITY;
    return candidate;
}

/* What `added` tells of the label once `known` is known, less the price of the larger table. */
static double worth_beside(const struct features *features, const struct net_variable *added,
                           const struct net_variable *known)
{
    struct tally cells[NET_STATES][NET_STATES] = {0};
    uint8_t rows[LEVELS], columns[LEVELS];
    for (int level = 0; level < LEVELS; level++) {
        rows[level] = (uint8_t)net_state(known, level);
        columns[level] = (uint8_t)net_state(added, level);
    }
    const uint8_t *first = features_column(features, known->feature);
    const uint8_t *second = features_column(features, added->feature);
    for (size_t i = 0; i < features->scenes; i++) {
        struct tally *cell = &cells[rows[first[i]]][columns[second[i]]];
        *cell = tally_plus(*cell, (struct tally){1, features->labels[i]});
    }
    double worth = -(double)(added->states - 1) * known->states;
    for (int row = 0; row < known->states; row++) {
        worth += tally_cost(sum_of(cells[row], 0, NET_STATES - 1));
        for (int column = 0; column < added->states; column++)
            worth -= tally_cost(cells[row][column]);
    }
    return worth;
}

/* A candidate is brought up to date only while it could still be the best. */
static struct candidate *best_candidate(const struct features *features, const struct net *net,
                                        struct candidate *candidates)
{
    struct candidate *best = NULL;
    double to_beat = -INFINITY;
    for (struct candidate *next = candidates; next < candidates + features->count; next++) {
        for (; next->worth > to_beat && next->compared < net->count; next->compared++) {
            double worth = worth_beside(features, &next->variable, &net->variables[next->compared]);
            next->worth = MIN(next->worth, worth);
        }
        if (next->worth > to_beat) {
            best = next;
            to_beat = next->worth + 1e-9;
        }
    }
    return best;
}

struct net net_choose_variables(const struct features *features)
{
    g_autofree struct candidate *candidates = g_new(struct candidate, features->count + 1);
    for (int feature = 0; feature < features->count; feature++)
        candidates[feature] = discretise(features, feature);
    struct net net = {1, {{.feature = -1, .states = 2}}, 0};
    for (struct candidate *best;
         net.count < NET_VARIABLES && (best = best_candidate(features, &net, candidates));) {
        net.variables[net.count++] = best->variable;
        best->worth = -INFINITY;
    }
    return net;
}
