#include "workers/perception/ranking.h"

#include <math.h>
#include <stdlib.h>

static int lowest_first(const void *a, const void *b)
{
    float p = ((const struct ranked *)a)->score, q = ((const struct ranked *)b)->score;
    return (p > q) - (p < q);
}

double ranking_auroc(struct ranked *cases, size_t count)
{
    qsort(cases, count, sizeof *cases, lowest_first);
    double positives = 0, negatives = 0, ordered_pairs = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        double tied[2] = {0, 0};
        for (; end == first || (end < count && cases[end].score == cases[first].score); end++)
            tied[cases[end].positive]++;
        ordered_pairs += tied[true] * (negatives + tied[false] / 2);
        positives += tied[true];
        negatives += tied[false];
    }
    return positives > 0 && negatives > 0 ? ordered_pairs / (positives * negatives) : NAN;
}
