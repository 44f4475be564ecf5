/* The running mean and spread of some numbers, by Welford's method. */
#ifndef BASE_MOMENTS_H
#define BASE_MOMENTS_H

#include <math.h>

/* Starts zeroed. */
struct moments {
    double count, mean;
    double squares; /* the sum of squared distances from the mean */
};

static inline void moments_add(struct moments *moments, double value)
{
    double step = value - moments->mean;
    moments->mean += step / ++moments->count;
    moments->squares += step * (value - moments->mean);
}

/* The standard deviation of the numbers themselves; 0 if there are none. */
static inline double moments_deviation(struct moments moments)
{
    return moments.squares > 0 ? sqrt(moments.squares / moments.count) : 0;
}

/* That of what they are a sample of; NaN for fewer than two. */
static inline double moments_sample_deviation(struct moments moments)
{
    return moments.count > 1 ? sqrt(fmax(moments.squares, 0) / (moments.count - 1)) : NAN;
}

#endif
