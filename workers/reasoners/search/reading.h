/* How well a rule fits as it reads, which is on the likeliest facts.
 *
 * The search's score rewards any rule whose probability puts the scenes in the right order. A
 * probability can carry traces of other concepts, so a rule that is too short may do that and yet
 * say something false. These comparisons settle such cases for the rule that reads truly.
 */
#ifndef WORKERS_REASONERS_SEARCH_READING_H
#define WORKERS_REASONERS_SEARCH_READING_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

/* In nats. */
struct fit {
    double cost;       /* of the labels, given the probabilities */
    double plain_cost; /* of the labels, given the likeliest facts */
    double length;
};

/* Whether the rule owes most of its fit to probabilities. With weak facts no rule does. */
static inline bool reading_falls_short(struct fit fit)
{
    return fit.plain_cost > 2 * fit.cost;
}

/* Whether `fit` reads far better than `rival`, even with its length, and on probabilities loses no
 * more than one stray label among the scenes would cost. */
static inline bool reading_is_truer(struct fit fit, struct fit rival, size_t scenes)
{
    return 2 * fit.plain_cost < rival.plain_cost &&
           fit.plain_cost + fit.length < rival.plain_cost + rival.length &&
           fit.cost <= rival.cost + 1 + log((double)scenes);
}

#endif
