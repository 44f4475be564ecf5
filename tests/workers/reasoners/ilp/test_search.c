/* The search against brute force, on seeded random tasks. GROUNDWORK_SEEDS raises their number. */
#include "base/file.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/small_task.h"
#include "tests/support/swipl.h"
#include "workers/reasoners/ilp/learn.h"

#define PENALTY 1000 /* more than the size of any answer */

struct answer {
    uint32_t size;
    struct score score;
    enum search_end end;
    bool plain;
};

static const struct stop never = {.deadline = INT64_MAX};

static uint64_t seed_count(uint64_t usual)
{
    const char *wanted = g_getenv("GROUNDWORK_SEEDS");
    return wanted ? g_ascii_strtoull(wanted, NULL, 10) : usual;
}

static struct task *load(const struct small_task *small, const char *folder)
{
    g_autoptr(GError) error = NULL;
    small_task_write(small, folder);
    struct task *task = task_load(folder, (struct bias_overrides){0}, &error);
    assert_no_error(error);
    return task;
}

static struct answer solve(const struct small_task *small, const char *folder)
{
    struct task *task = load(small, folder);
    struct language *language =
        language_create(task, (struct language_options){.negation = small->negation}, &never, NULL);
    struct search_result result = ilp_search(
        language, &(struct search_options){
                      .noisy = small->kind == SMALL_NOISY, .threads = 1, .stop = &never});
    g_autofree uint64_t *holding = hypothesis_run(result.hypothesis, language, NULL);
    struct answer answer = {result.hypothesis->size, hypothesis_score(task, holding, NULL),
                            result.end, result.hypothesis->plain};
    hypothesis_destroy(result.hypothesis);
    language_destroy(language);
    task_destroy(task);
    return answer;
}

static uint32_t cost_of(struct answer answer, uint32_t penalty)
{
    return answer.size + penalty * answer.score.false_negatives + answer.score.false_positives;
}

static void expect(bool holds, uint64_t seed, uint32_t found, uint32_t optimum)
{
    if (!holds)
        fail_msg("seed %" G_GUINT64_FORMAT ": the search has %u, brute force %u", seed, found,
                 optimum);
}

static void finds_the_smallest_program(void **state)
{
    uint32_t solved = 0, unsolvable = 0;
    for (uint64_t seed = 0; seed < seed_count(200); seed++) {
        struct small_task small = small_task_random(SMALL_EXACT, seed);
        struct answer answer = solve(&small, *state);
        uint32_t found = cost_of(answer, PENALTY),
                 optimum = small_task_optimum(&small, PENALTY, false);
        expect(found == optimum, seed, found, optimum);
        assert_int_equal(answer.score.false_positives, 0);
        assert_int_equal(answer.end, SEARCH_OPTIMAL);
        *(found < PENALTY ? &solved : &unsolvable) += 1;
    }
    assert_true(solved > 25 && unsolvable > 25);
}

static void finds_the_least_description_length(void **state)
{
    uint32_t erring = 0, fully_proved = 0;
    for (uint64_t seed = 0; seed < seed_count(120); seed++) {
        struct small_task small = small_task_random(SMALL_NOISY, seed);
        struct answer answer = solve(&small, *state);
        uint32_t found = cost_of(answer, 1), optimum = small_task_optimum(&small, 1, false);
        if (answer.end == SEARCH_OPTIMAL_THRIFTY)
            expect(found >= optimum && found <= small_task_optimum(&small, 1, true), seed, found,
                   optimum);
        else
            expect(found == optimum && answer.end == SEARCH_OPTIMAL, seed, found, optimum);
        erring += answer.score.false_positives > 0;
        fully_proved += answer.end == SEARCH_OPTIMAL;
    }
    assert_true(erring > 10 && fully_proved > 80);
}

static void no_recursive_program_is_smaller(void **state)
{
    uint32_t needing_recursion = 0;
    for (uint64_t seed = 0; seed < seed_count(100); seed++) {
        struct small_task small = small_task_random(SMALL_RECURSIVE, seed);
        struct answer answer = solve(&small, *state);
        uint32_t plain = small_task_optimum(&small, PENALTY, false),
                 recursive = small_task_recursive_optimum(&small);
        uint32_t found = cost_of(answer, PENALTY), optimum = MIN(plain, recursive);
        /* Recursion beside further rules can do better than either. */
        expect(answer.plain ? found == optimum : found <= optimum, seed, found, optimum);
        assert_int_equal(answer.score.false_positives, 0);
        needing_recursion += recursive < plain;
    }
    assert_true(needing_recursion > 2);
}

/* With constants and negation, recursion and cycles in the facts, and noise. */
static void prolog_agrees_with_the_printed_scores(void **state)
{
    for (uint64_t seed = 0; seed < 24; seed++) {
        struct small_task small = small_task_random(seed % 3, seed);
        struct task *task = load(&small, *state);
        g_autoptr(GString) program = g_string_new(NULL);
        struct search_options options = {
            .noisy = small.kind == SMALL_NOISY, .threads = 1, .stop = &never};
        assert_true(ilp_learn(task, (struct language_options){seed % 4 == 0, seed % 4 < 2},
                              &options, program, NULL));
        task_destroy(task);
        g_autofree char *facts =
                            file_read(scratch_folder_path(state, "bk.pl"), G_MAXINT, NULL, NULL),
                        *examples =
                            file_read(scratch_folder_path(state, "exs.pl"), G_MAXINT, NULL, NULL);
        g_autofree char *all =
            g_strconcat(":- discontiguous pos/1, neg/1.\n", facts, examples, program->str, NULL);
        g_autofree char *counts = swipl_run(
            all,
            "aggregate_all(count, (pos(E), \\+ E), FN), aggregate_all(count, (neg(E), \\+ E), TN),"
            "aggregate_all(count, (neg(E), once(E)), FP), format('FN:~w TN:~w FP:~w ', "
            "[FN,TN,FP])");
        if (!strstr(program->str, counts))
            fail_msg("Prolog counts %s for\n%s", counts, program->str);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_folder_test(finds_the_smallest_program),
        scratch_folder_test(finds_the_least_description_length),
        scratch_folder_test(no_recursive_program_is_smaller),
        scratch_folder_test(prolog_agrees_with_the_printed_scores),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
