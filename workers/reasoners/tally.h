/* Counts of labels, and the number of nats that it takes to state them. */
#ifndef WORKERS_REASONERS_TALLY_H
#define WORKERS_REASONERS_TALLY_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

struct tally {
    int64_t total, positive;
};

static inline struct tally tally_plus(struct tally a, struct tally b)
{
    return (struct tally){a.total + b.total, a.positive + b.positive};
}

static inline struct tally tally_minus(struct tally a, struct tally b)
{
    return (struct tally){a.total - b.total, a.positive - b.positive};
}

/* Whether `a` has the greater share of positives. False if either is empty. */
static inline bool tally_is_richer(struct tally a, struct tally b)
{
    return a.positive * b.total > b.positive * a.total;
}

static inline double count_log_count(int64_t count)
{
    return count > 1 ? (double)count * log((double)count) : 0;
}

/* Minus the log likelihood of the labels at their own rate. */
static inline double tally_cost(struct tally tally)
{
    return count_log_count(tally.total) - count_log_count(tally.positive) -
           count_log_count(tally.total - tally.positive);
}

#endif
