#include "workers/reasoners/ilp/sample.h"

struct sample *sample_create(const struct task *task, const uint64_t *members)
{
    struct sample *sample = g_new0(struct sample, 1);
    sample->task = task;
    uint32_t member_words = bits_words(task->example_count);
    BITS_FOR (example, members, member_words)
        *(example < task->positive_count ? &sample->positive_count : &sample->negative_count) += 1;
    sample->positive_words = bits_words(sample->positive_count);
    sample->negative_words = bits_words(sample->negative_count);
    sample->words = sample->positive_words + sample->negative_words;
    sample->all = g_new0(uint64_t, sample->words);
    sample->examples = g_new0(uint32_t, (size_t)sample->words * 64);
    uint32_t bit = 0;
    BITS_FOR (example, members, member_words) {
        if (bit == sample->positive_count)
            bit = sample->positive_words * 64;
        sample->examples[bit] = example;
        bits_set(sample->all, bit++);
    }
    return sample;
}

void sample_destroy(struct sample *sample)
{
    if (!sample)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(sample->likes); i++)
        g_free(sample->likes[i]);
    g_free(sample->examples);
    g_free(sample->all);
    g_free(sample);
}

static uint32_t *find_likes(const struct sample *sample, uint32_t columns)
{
    uint32_t bits = sample->words * 64, arity = sample->task->bias->head.arity;
    uint32_t *likes = g_new0(uint32_t, bits);
    g_autofree uint32_t *first_of_kind = g_new(uint32_t, bits);
    struct tuples kinds = tuples_start(arity, bits);
    BITS_FOR (bit, sample->all, sample->words) {
        term_id values[BIAS_MAX_ARITY] = {0};
        for (uint32_t i = 0; i < arity; i++)
            values[i] = columns >> i & 1 ? task_example(sample->task, sample->examples[bit])[i] : 0;
        first_of_kind[kinds.count] = bit;
        likes[bit] = first_of_kind[tuples_add(&kinds, values)];
    }
    tuples_finish(&kinds);
    return likes;
}

const uint32_t *sample_likes(struct sample *sample, uint32_t columns)
{
    static GMutex building;
    if (!sample->likes[columns]) {
        g_mutex_lock(&building);
        if (!sample->likes[columns])
            sample->likes[columns] = find_likes(sample, columns);
        g_mutex_unlock(&building);
    }
    return sample->likes[columns];
}
