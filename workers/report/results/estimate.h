/* A metric over the seeds of one setting, with a count of those that have no result. */
#ifndef WORKERS_REPORT_RESULTS_ESTIMATE_H
#define WORKERS_REPORT_RESULTS_ESTIMATE_H

#include "workers/report/results/records.h"

struct estimate {
    double mean;      /* NaN without values */
    double deviation; /* of the sample; NaN with fewer than two values */
    int count;
    int failed, missing; /* the second counts the failed ones too */
};

/* Of `metric`, less `baseline` unless that is NULL. If every task is done and none has the metric,
 * it does not apply, and nothing counts as missing. */
struct estimate estimate_of(const GPtrArray *records, const char *metric, const char *baseline);

/* Of plain numbers, in which NaN is a missing one. */
struct estimate estimate_of_values(const double *values, size_t count);

/* The reasoners of one setting, by their mean. A single setting without reasoners is its own best.
 */
struct contest {
    const GPtrArray *best, *second; /* NULL if there is none with a result */
    struct estimate best_score, second_score;
    bool complete; /* whether every entrant has all its seeds */
    GPtrArray *entrants;
};

struct contest contest_hold(const GPtrArray *records, const char *metric);
void contest_clear(struct contest *contest);

typedef struct contest Contest;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Contest, contest_clear)

#endif
