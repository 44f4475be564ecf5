#include "workers/reasoners/ilp/tester.h"

#include <string.h>

#define INSTALMENT (1 << 20) /* rows that a join may try between looks at the clock */

struct tester *tester_create(const struct language *language, struct sample *sample,
                             const struct stop *stop)
{
    struct tester *tester = g_new0(struct tester, 1);
    tester->language = language;
    tester->sample = sample;
    tester->stop = stop;
    tester->prover = prover_create(language);
    tester->verdicts = g_new0(uint32_t, (size_t)sample->words * 64);
    return tester;
}

void tester_destroy(struct tester *tester)
{
    prover_destroy(tester->prover);
    g_free(tester->verdicts);
    g_free(tester);
}

void tester_load(struct tester *tester, const struct program *program,
                 const struct literal *inverted, int64_t budget)
{
    const struct language *language = tester->language;
    uint32_t in_head = (1u << language_symbol(language, LANGUAGE_TARGET)->arity) - 1;
    uint32_t columns = program->clause_count > 1 ? in_head : 0;
    tester->joining = program->clause_count == 1;
    for (uint32_t i = 0; i < program->literal_count; i++) {
        const struct relation *relation =
            language_symbol(language, program->literals[i].symbol)->relation;
        tester->joining &= relation && !relation->prolog;
        columns |= program->literals[i].variable_set & in_head;
    }
    tester->likes = sample_likes(tester->sample, columns);
    if (++tester->stamp > UINT32_MAX / 2) {
        memset(tester->verdicts, 0, (size_t)tester->sample->words * 64 * sizeof(uint32_t));
        tester->stamp = 1;
    }
    tester->doubtful = tester->exhausted = false;
    tester->join.budget = MIN(budget, INSTALMENT);
    tester->reserve = budget - tester->join.budget;
    if (tester->joining)
        join_plan(&tester->join, language, program, inverted);
    tester->clause_count = tester->joining ? 0 : program->clause_count;
    for (uint32_t i = 0; i < tester->clause_count; i++)
        program_order(language, program, i, true, &tester->clauses[i]);
}

/* A test that outlasts its instalment starts again with a larger one. */
static bool retry_join(struct tester *tester, const term_id *values)
{
    bool holds = false;
    for (int64_t instalment = INSTALMENT; tester->join.budget < 0; instalment *= 2) {
        tester->exhausted |= tester->reserve == 0 || stop_due(tester->stop);
        if (tester->exhausted)
            return false;
        tester->join.budget = MIN(tester->reserve, instalment);
        tester->reserve -= tester->join.budget;
        holds = join_test(&tester->join, values);
    }
    return holds;
}

/* Whether the candidate may hold of any example of the task. */
static bool may_hold(struct tester *tester, uint32_t example)
{
    const struct task *task = tester->language->task;
    const term_id *values = task_example(task, example);
    if (tester->joining)
        return join_test(&tester->join, values) ||
               (tester->join.budget < 0 && retry_join(tester, values));
    tester->exhausted |= tester->unasked || stop_due(tester->stop);
    if (tester->exhausted)
        return false;
    struct proof proof = prover_test(tester->prover, tester->clauses, tester->clause_count, values,
                                     1, !tester->offline);
    tester->exhausted |= tester->unasked = proof.unasked;
    bool negative = example >= task->positive_count;
    bool doubtful = proof.guessed || (proof.diverged && (negative || proof.holds));
    tester->doubtful |= doubtful;
    return proof.holds || (negative && doubtful);
}

static inline bool holds_of_bit(struct tester *tester, uint32_t bit)
{
    uint32_t *verdict = &tester->verdicts[tester->likes[bit]];
    if (*verdict / 2 != tester->stamp)
        *verdict = tester->stamp * 2 + may_hold(tester, tester->sample->examples[bit]);
    return *verdict & 1;
}

void tester_filter(struct tester *tester, uint64_t *cover, uint32_t first, uint32_t end)
{
    for (uint32_t word = first; word < end && !tester->exhausted; word++)
        for (uint64_t rest = cover[word]; rest; rest &= rest - 1)
            cover[word] &= ~((uint64_t)!holds_of_bit(tester, word * 64 + bits_lowest(rest))
                             << bits_lowest(rest));
}

bool tester_filter_positives(struct tester *tester, uint64_t *cover, const uint32_t *weights,
                             uint64_t slack)
{
    uint64_t lost = 0;
    for (uint32_t word = 0; word < tester->sample->positive_words; word++) {
        for (uint64_t rest = cover[word]; rest; rest &= rest - 1) {
            uint32_t bit = word * 64 + bits_lowest(rest);
            if (holds_of_bit(tester, bit))
                continue;
            bits_clear(cover, bit);
            lost += weights[bit];
            if (lost > slack)
                return false;
        }
    }
    return true;
}

bool tester_exceeds(struct tester *tester, const uint64_t *cover, uint32_t most)
{
    const struct sample *sample = tester->sample;
    BITS_FOR (bit, sample_negatives(sample, cover), sample->negative_words)
        if (holds_of_bit(tester, sample->positive_words * 64 + bit) && most-- == 0)
            return true;
    return false;
}
