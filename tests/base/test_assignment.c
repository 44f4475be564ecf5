/* The Hungarian method against trying every assignment. */
#include "base/assignment.h"

#include "tests/support/check.h"

enum { MOST_TRIED = 7 };

static double cheapest(const float *cost, int rows, int columns, unsigned taken)
{
    if (rows == 0)
        return 0;
    double best = INFINITY;
    for (int j = 0; j < columns; j++)
        if (!(taken >> j & 1))
            best =
                fmin(best, cost[j] + cheapest(cost + columns, rows - 1, columns, taken | 1u << j));
    return best;
}

/* Solves, checks that each row got exactly one column, and returns the total cost. */
static double solve(const float *cost, int rows, int columns)
{
    g_assert(columns > 0);
    struct assignment work;
    assignment_solve(cost, rows, columns, &work);
    int uses[ASSIGNMENT_MAX] = {0};
    double total = 0;
    for (int j = 0; j < columns; j++) {
        if (work.row_of[j] == -1)
            continue;
        assert_in_range(work.row_of[j], 0, rows - 1);
        uses[work.row_of[j]]++;
        total += cost[work.row_of[j] * columns + j];
    }
    for (int i = 0; i < rows; i++)
        assert_int_equal(uses[i], 1);
    return total;
}

/* Signed reals, small whole numbers with many ties, or mostly prohibitive costs. */
static float draw_cost(struct rng *rng, int style)
{
    if (style == 0)
        return rng_between(rng, -5, 5);
    if (style == 1)
        return (float)rng_below(rng, 3);
    return rng_below(rng, 3) ? 1000 : rng_between(rng, 0, 5);
}

static void no_assignment_is_cheaper(void **state)
{
    (void)state;
    for (int trial = 0; trial < 1500; trial++) {
        struct rng rng = rng_keyed(1, 0, trial);
        int columns = 1 + (int)rng_below(&rng, MOST_TRIED);
        int rows = (int)rng_below(&rng, columns + 1);
        float cost[MOST_TRIED * MOST_TRIED] = {0};
        for (int i = 0; i < rows * columns; i++)
            cost[i] = draw_cost(&rng, trial % 3);
        assert_true(solve(cost, rows, columns) - cheapest(cost, rows, columns, 0) < 1e-3);
    }
}

/* With cost i * j, the rearrangement inequality pairs the largest row with the smallest column. */
static void the_largest_problem_is_solved(void **state)
{
    (void)state;
    static float cost[ASSIGNMENT_MAX * ASSIGNMENT_MAX];
    int expected = 0;
    for (int i = 0; i < ASSIGNMENT_MAX; i++) {
        expected += i * (ASSIGNMENT_MAX - 1 - i);
        for (int j = 0; j < ASSIGNMENT_MAX; j++)
            cost[i * ASSIGNMENT_MAX + j] = (float)(i * j);
    }
    assert_int_equal((int)solve(cost, ASSIGNMENT_MAX, ASSIGNMENT_MAX), expected);
}

static void costs_that_are_not_finite_still_give_an_assignment(void **state)
{
    (void)state;
    const float values[] = {NAN, INFINITY, -INFINITY, 1};
    for (int trial = 0; trial < 300; trial++) {
        struct rng rng = rng_keyed(2, 0, trial);
        float cost[5 * 6];
        for (size_t i = 0; i < G_N_ELEMENTS(cost); i++)
            cost[i] = values[rng_below(&rng, G_N_ELEMENTS(values))];
        solve(cost, 5, 6);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_assignment_is_cheaper),
        cmocka_unit_test(the_largest_problem_is_solved),
        cmocka_unit_test(costs_that_are_not_finite_still_give_an_assignment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
