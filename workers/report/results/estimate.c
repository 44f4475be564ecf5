#include "workers/report/results/estimate.h"

#include <math.h>

struct estimate estimate_of_values(const double *values, size_t count)
{
    struct estimate estimate = {0};
    double sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        estimate.count += !isnan(values[i]);
        sum += isnan(values[i]) ? 0 : values[i];
    }
    estimate.missing = (int)count - estimate.count;
    estimate.mean = estimate.count > 0 ? sum / estimate.count : NAN;
    for (size_t i = 0; i < count; i++)
        squares += isnan(values[i]) ? 0 : pow(values[i] - estimate.mean, 2);
    estimate.deviation = estimate.count > 1 ? sqrt(squares / (estimate.count - 1)) : NAN;
    return estimate;
}

struct estimate estimate_of(const GPtrArray *records, const char *metric, const char *baseline)
{
    g_autofree double *values = g_new(double, records->len);
    metric = g_intern_string(metric);
    baseline = g_intern_string(baseline);
    int failed = 0;
    bool all_done = true;
    for (guint i = 0; i < records->len; i++) {
        const struct outcome *outcome = ((const struct record *)records->pdata[i])->outcome;
        values[i] =
            outcome_measure(outcome, metric) - (baseline ? outcome_measure(outcome, baseline) : 0);
        failed += outcome->state == OUTCOME_FAILED;
        all_done &= outcome->state == OUTCOME_DONE;
    }
    struct estimate estimate = estimate_of_values(values, records->len);
    estimate.failed = failed;
    if (all_done && estimate.count == 0)
        estimate.missing = 0;
    return estimate;
}

struct contest contest_hold(const GPtrArray *records, const char *metric)
{
    struct contest contest = {.complete = true,
                              .entrants = records_split(records, COLUMN(REASONER))};
    for (guint i = 0; i < contest.entrants->len; i++) {
        const GPtrArray *entrant = contest.entrants->pdata[i];
        struct estimate score = estimate_of(entrant, metric, NULL);
        contest.complete &= score.missing == 0;
        if (score.count == 0)
            continue;
        if (!contest.best || score.mean > contest.best_score.mean) {
            contest.second = contest.best;
            contest.second_score = contest.best_score;
            contest.best = entrant;
            contest.best_score = score;
        } else if (!contest.second || score.mean > contest.second_score.mean) {
            contest.second = entrant;
            contest.second_score = score;
        }
    }
    return contest;
}

void contest_clear(struct contest *contest)
{
    g_clear_pointer(&contest->entrants, g_ptr_array_unref);
}
