#include "workers/reasoners/ilp/weights.h"

struct weights *weights_create(const struct sample *sample, uint32_t each)
{
    struct weights *weights = g_new(struct weights, 1);
    weights->sample = sample;
    weights->of = g_new0(uint32_t, (size_t)sample->positive_words * 64);
    weights->sums = g_malloc_n((size_t)sample->positive_words * 8, sizeof *weights->sums);
    for (uint32_t bit = 0; bit < sample->positive_count; bit++)
        weights->of[bit] = each;
    weights_update(weights);
    return weights;
}

void weights_destroy(struct weights *weights)
{
    if (!weights)
        return;
    g_free(weights->sums);
    g_free(weights->of);
    g_free(weights);
}

void weights_update(struct weights *weights)
{
    weights->total = 0;
    weights->uniform = weights->sample->positive_count > 0;
    for (uint32_t bit = 1; bit < weights->sample->positive_count; bit++)
        weights->uniform &= weights->of[bit] == weights->of[0];
    for (uint32_t byte = 0; byte < weights->sample->positive_words * 8; byte++) {
        uint32_t *sums = weights->sums[byte];
        sums[0] = 0;
        for (uint32_t bit = 0; bit < 8; bit++)
            for (uint32_t lower = 0; lower < 1u << bit; lower++)
                sums[1u << bit | lower] = sums[lower] + weights->of[byte * 8 + bit];
        weights->total += sums[255];
    }
}
