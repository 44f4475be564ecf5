#include "base/rng.h"
#include "tests/support/scratch_folder.h"
#include "workers/reasoners/ilp/datalog.h"

#define NODES 12

/* Returns the rows of q/2, or NULL if they need Prolog. *task is the caller's too. */
static struct relation *evaluate(void **state, const char *background, struct task **task)
{
    const char *files[][2] = {
        {"bk.pl", background}, {"exs.pl", "pos(f(a))."}, {"bias.pl", "head_pred(f,1)."}};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        scratch_folder_write(state, files[i][0], files[i][1], strlen(files[i][1]));
    g_autoptr(GError) error = NULL;
    *task = task_load(*state, (struct bias_overrides){0}, &error);
    assert_no_error(error);
    struct relation *relation;
    assert_true(datalog_evaluate(*task, task_find(*task, term_atom((*task)->terms, "q"), 2),
                                 &(struct stop){.deadline = INT64_MAX}, &relation, &error));
    return relation;
}

static void recursion_gives_the_transitive_closure(void **state)
{
    const char *definitions[] = {
        "q(X,Y) :- e(X,Y). q(X,Y) :- e(X,Z), q(Z,Y).",
        "q(X,Y) :- q(X,Z), q(Z,Y). q(X,Y) :- e(X,Y).",
        "q(X,Y) :- r(X,Y,on). r(X,Y,on) :- q(X,Z), e(Z,Y). r(X,Y,on) :- e(X,Y)."};
    for (uint64_t seed = 0; seed < 30; seed++) {
        struct rng rng = rng_keyed(seed, 0, 0);
        g_autoptr(GString) text = g_string_new(definitions[seed % 3]);
        bool path[NODES][NODES] = {{false}};
        for (int edge = 0; edge < NODES + 2; edge++) {
            uint32_t from = rng_below(&rng, NODES), to = rng_below(&rng, NODES);
            g_string_append_printf(text, "\ne(%u,%u).", from, to);
            path[from][to] = true;
        }
        for (int via = 0; via < NODES; via++)
            for (int pair = 0; pair < NODES * NODES; pair++)
                path[pair / NODES][pair % NODES] |=
                    path[pair / NODES][via] && path[via][pair % NODES];
        struct task *task;
        struct relation *relation = evaluate(state, text->str, &task);
        for (int pair = 0; pair < NODES * NODES; pair++) {
            term_id row[] = {term_integer(task->terms, pair / NODES),
                             term_integer(task->terms, pair % NODES)};
            assert_int_equal(relation_find(relation, row).count, path[pair / NODES][pair % NODES]);
        }
        relation_destroy(relation);
        task_destroy(task);
    }
}

static void only_datalog_is_taken(void **state)
{
    const struct {
        const char *rule;
        int rows; /* -1 if it needs Prolog */
    } cases[] = {
        {"q(X,X) :- e(X,X).", 1},          {"q(X,Y) :- e(X,Y), X \\= Y.", 2},
        {"q(X,k(1)) :- e(X,b).", 2},       {"q(X,Y) :- X \\= Y, e(X,Y).", -1},
        {"q(X,_) :- e(X,X).", -1},         {"q(X,k(Y)) :- e(X,Y).", -1},
        {"q(X,Y) :- e(X,Y), !.", -1},      {"q(X,Y) :- e(X,Y), \\+ e(Y,X).", -1},
        {"q(X,Y) :- e(X,Z), Y is Z.", -1}, {"q(X,X).", -1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text =
            g_strconcat("e(a,b). e(b,b). e(b,c). e(a,b). ", cases[i].rule, NULL);
        struct task *task;
        struct relation *relation = evaluate(state, text, &task);
        assert_int_equal(relation ? (int)relation->table.count : -1, cases[i].rows);
        relation_destroy(relation);
        task_destroy(task);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_folder_test(recursion_gives_the_transitive_closure),
        scratch_folder_test(only_datalog_is_taken),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
