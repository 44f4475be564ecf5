/* What trees and Bayes nets see of a scene: how many of its objects fit each of some descriptions.
 *
 * A feature is held as the rule "exists DESCRIPTION", or as tests of the image. Its level is the
 * expected count in eighths, so that a doubtful object counts for part of one; or the probability
 * of the tests in 200ths, since for a rare value a small one is telling.
 */
#ifndef WORKERS_REASONERS_FEATURES_H
#define WORKERS_REASONERS_FEATURES_H

#include "workers/reasoners/kind.h"
#include "workers/reasoners/tally.h"

enum { LEVELS_AN_OBJECT = 8, LEVELS_AN_IMAGE = 200, LEVELS = 256 };

struct features {
    size_t scenes;
    int count;
    GPtrArray *rules;
    uint8_t *levels; /* [count][scenes] */
    const bool *labels;
    bool certain; /* every probability is 0 or 1 */
};

/* Chooses the features from the examples, whose labels it borrows. */
struct features *features_create(struct examples examples, const struct reasoner_options *options);
void features_destroy(struct features *features);

typedef struct features Features;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Features, features_destroy)

static inline const uint8_t *features_column(const struct features *features, int feature)
{
    return features->levels + feature * features->scenes;
}

/* Returns a copy of one feature's rule. */
struct rule *features_copy_rule(const struct features *features, int feature);

int feature_level(const struct rule *feature, const struct facts *facts, size_t scene);

/* The expected count, or the probability, that a level stands for. */
double feature_amount(const struct rule *feature, int level);

/* The fewest certain objects that reach a level. The image counts as one. */
static inline int feature_objects_for(const struct rule *feature, int level)
{
    return (int)ceil(feature_amount(feature, level));
}

/* The level that asks for as many objects and reads truly: a whole number and a half. */
int feature_plain_level(const struct rule *feature, int level);

/* The amount above which a level is reached, since amounts are rounded to levels. */
double feature_cut(const struct rule *feature, int level);

/* Returns all the levels, each moved to the nearest whole number, for the caller to free. */
uint8_t *features_round(const struct features *features);

/* What is counted, such as "blue sphere", for the caller to free. */
char *feature_name(const struct rule *feature);

struct cut {
    int level; /* the lowest of the upper side; 0 if no cut divides the examples */
    double gain;
};

/* The cut that lowers `cost` most, halfway between two occupied levels of `tallies[low..high]`. */
static inline struct cut feature_best_cut(const struct tally *tallies, int low, int high,
                                          struct tally all, double (*cost)(struct tally))
{
    struct cut best = {0, -INFINITY};
    struct tally below = {0};
    for (int level = low, last = low; level <= high; level++) {
        if (tallies[level].total == 0)
            continue;
        double gain = below.total ? -cost(below) - cost(tally_minus(all, below)) : -INFINITY;
        if (gain > best.gain)
            best = (struct cut){(last + level + 1) / 2, gain};
        below = tally_plus(below, tallies[level]);
        last = level;
    }
    best.gain += cost(all);
    return best;
}

/* Adds each scene to the entry of `tallies[LEVELS]` for its level. */
void features_tally(const struct features *features, const uint8_t *levels, struct tally *tallies);

#endif
