#include "workers/reasoners/ilp/hypothesis.h"

#include <string.h>

#include "workers/reasoners/ilp/join.h"
#include "workers/reasoners/ilp/prover.h"

#define PATIENCE 100

static uint32_t rank_of(const struct clause *clause)
{
    bool recursive = false;
    for (uint32_t i = 0; i < clause->length; i++)
        recursive |= clause->body[i].symbol == clause->head;
    return (uint32_t)clause->head << 16 | (uint32_t)recursive << 8 | clause->length;
}

static int by_rank(const void *first, const void *second)
{
    return (rank_of(first) > rank_of(second)) - (rank_of(first) < rank_of(second));
}

struct hypothesis *hypothesis_create(const struct language *language, const GPtrArray *columns)
{
    struct hypothesis *hypothesis = g_new(struct hypothesis, 1);
    *hypothesis =
        (struct hypothesis){g_array_new(false, false, sizeof(struct clause)), 0, true, false};
    struct tuples keys = tuples_start(2, 0);
    for (guint i = 0; i < columns->len; i++) {
        const struct program *program = &((const struct column *)columns->pdata[i])->program;
        hypothesis->plain &= program->clause_count == 1;
        for (uint32_t j = 0; j < program->clause_count; j++) {
            struct program single;
            struct clause clause;
            program_extract(program, j, &single);
            uint64_t key = program_key(language, &single);
            if (!tuples_insert_key(&keys, key))
                continue;
            program_order(language, &single, 0, true, &clause);
            g_array_append_val(hypothesis->clauses, clause);
            hypothesis->size += program_size(&single);
        }
    }
    tuples_finish(&keys);
    g_array_sort(hypothesis->clauses, by_rank);
    return hypothesis;
}

void hypothesis_destroy(struct hypothesis *hypothesis)
{
    if (hypothesis)
        g_array_unref(hypothesis->clauses);
    g_free(hypothesis);
}

static void run_join(const struct language *language, const struct clause *clause,
                     const uint64_t *members, uint64_t *holding)
{
    struct program program = {.clause_count = 1, .literal_count = clause->length};
    memcpy(program.literals, clause->body, clause->length * sizeof *clause->body);
    struct join join = {.budget = INT64_MAX};
    join_plan(&join, language, &program, NULL);
    for (uint32_t i = 0; i < language->task->example_count; i++)
        if ((!members || bits_test(members, i)) && !bits_test(holding, i) &&
            join_test(&join, task_example(language->task, i)))
            bits_set(holding, i);
}

uint64_t *hypothesis_run(struct hypothesis *hypothesis, const struct language *language,
                         const uint64_t *members)
{
    const struct task *task = language->task;
    const struct clause *clauses = (const struct clause *)hypothesis->clauses->data;
    uint64_t *holding = g_new0(uint64_t, bits_words(task->example_count));
    if (hypothesis->plain && !language->computed) {
        for (guint i = 0; i < hypothesis->clauses->len; i++)
            run_join(language, &clauses[i], members, holding);
        return holding;
    }
    struct prover *prover = prover_create(language);
    for (uint32_t i = 0; i < task->example_count; i++) {
        if (members && !bits_test(members, i))
            continue;
        struct proof proof = prover_test(prover, clauses, hypothesis->clauses->len,
                                         task_example(task, i), PATIENCE, true);
        hypothesis->tabled |= proof.cyclic;
        if (proof.guessed || proof.diverged ? i >= task->positive_count : proof.holds)
            bits_set(holding, i);
    }
    prover_destroy(prover);
    return holding;
}

struct score hypothesis_score(const struct task *task, const uint64_t *holding,
                              const uint64_t *members)
{
    uint32_t counts[2][2] = {{0}};
    for (uint32_t i = 0; i < task->example_count; i++)
        counts[i < task->positive_count][bits_test(holding, i)] +=
            !members || bits_test(members, i);
    return (struct score){counts[1][1], counts[1][0], counts[0][0], counts[0][1]};
}
