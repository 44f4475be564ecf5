#include "workers/reasoners/ilp/bounds.h"

#include <math.h>

#define SMALLEST_COLUMN 2
#define COLUMNS_COMPARED 128

uint64_t bounds_least_weight(const struct bounds *bounds, uint32_t size)
{
    if (size >= bounds->best || (bounds->most_size && size > bounds->most_size))
        return UINT64_MAX;
    uint32_t spare = bounds->best - 1 - size;
    uint64_t total = bounds->weights->total, least = size * COST_UNIT + 1;
    if (bounds->least_positives == bounds->pool->sample->positive_count ||
        (spare < SMALLEST_COLUMN && spare < bounds->penalty))
        return MAX(least, total);
    if (spare < bounds->least_size && total > spare * COST_UNIT)
        return MAX(least, total - spare * COST_UNIT);
    return least;
}

COUNTS_BITS bool bounds_admit(const struct bounds *bounds, const uint64_t *cover, uint32_t size,
                              uint32_t negatives)
{
    const struct sample *sample = bounds->pool->sample;
    if (negatives > bounds_most_negatives(bounds, size) ||
        weights_sum(bounds->weights, cover) < bounds_least_weight(bounds, size))
        return false;
    if (!bounds->least_positives && !negatives)
        return true;
    uint32_t positives = bits_count(cover, sample->positive_words);
    return positives >= bounds->least_positives &&
           (!bounds->thrifty || positives > size + negatives);
}

bool bounds_outdone(const struct bounds *bounds, const uint64_t *cover, uint32_t size)
{
    const GPtrArray *columns = bounds->pool->columns;
    for (guint i = 0; i < MIN(columns->len, COLUMNS_COMPARED); i++) {
        const struct column *column = columns->pdata[i];
        if (column->clean && column->size <= size && column->program.clause_count == 1 &&
            bits_subset(cover, column->cover, bounds->pool->sample->positive_words))
            return true;
    }
    return false;
}

COUNTS_BITS float bounds_promise(const struct bounds *bounds, const uint64_t *cover)
{
    const struct sample *sample = bounds->pool->sample;
    uint32_t negatives = bits_count(sample_negatives(sample, cover), sample->negative_words);
    return sqrtf((float)weights_sum(bounds->weights, cover) / (float)bounds->weights->total) -
           sqrtf((float)negatives / (float)MAX(sample->negative_count, 1));
}
