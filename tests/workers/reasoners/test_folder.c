/* The scene reasoners on Popper task folders, with SWI-Prolog rescoring each printed program. */
#include <string.h>

#include "base/rng.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/swipl.h"
#include "workers/reasoners/folder/learn.h"

static const struct stop *stop;

static char *learn(const char *folder, const char *reasoner, GError **error)
{
    struct task *task = task_load(folder, (struct bias_overrides){0}, error);
    assert_no_error(*error);
    struct folder_result result = {0};
    folder_learn(task, reasoner, NULL, 1, 1, stop, &result, error);
    task_destroy(task);
    g_free(result.drawing);
    return result.program;
}

/* Returns the program, after checking the scores in its comment. */
static char *learn_and_rescore(const char *folder, const char *reasoner)
{
    GError *error = NULL;
    char *program = learn(folder, reasoner, &error);
    assert_no_error(error);
    g_autofree char *goal = g_strdup_printf(
        "style_check(-discontiguous), consult('%s/bk.pl'), consult('%s/exs.pl'),"
        "aggregate_all(count,(pos(E),once(E)),Tp), aggregate_all(count,(pos(E),\\+E),Fn),"
        "aggregate_all(count,(neg(E),\\+E),Tn), aggregate_all(count,(neg(E),once(E)),Fp),"
        "format(' tp:~d fn:~d tn:~d fp:~d ',[Tp,Fn,Tn,Fp])",
        folder, folder);
    g_autofree char *scores = swipl_run(program, goal);
    if (!strstr(program, scores))
        fail_msg("SWI-Prolog finds%sfor:\n%s", scores, program);
    return program;
}

static void write_task(void **state, const char *bias, const char *background, const char *examples)
{
    scratch_folder_write(state, "bias.pl", bias, strlen(bias));
    scratch_folder_write(state, "bk.pl", background, strlen(background));
    scratch_folder_write(state, "exs.pl", examples, strlen(examples));
}

static void assert_has(const char *program, const char *text)
{
    if (!strstr(program, text))
        fail_msg("expected '%s' in:\n%s", text, program);
}

/* Boxes of parcels, with each sort of fact. A box is positive if it is sealed and has exactly two
 * heavy parcels, or if a fragile parcel lies under a 'Dark red' one. */
static void write_boxes(void **state, const char *more_bias)
{
    static const char *const colours[] = {"'Dark red'", "green", "blue"};
    g_autoptr(GString) facts = g_string_new(NULL);
    g_autoptr(GString) examples = g_string_new(NULL);
    struct rng rng = rng_keyed(1, 0, 0);
    for (int box = 0; box < 600; box++) {
        bool sealed = rng_below(&rng, 2), crushed = false, fragile = false;
        int heavy = 0;
        if (sealed)
            g_string_append_printf(facts, "sealed(b%d).\n", box);
        for (int i = 0, count = 1 + (int)rng_below(&rng, 5); i < count; i++) {
            int parcel = 10 * box + i, weight = (int)rng_below(&rng, 10);
            uint32_t colour = rng_below(&rng, 3);
            g_string_append_printf(facts, "in(p%d,b%d). in(p%d,b%d). weight(p%d,%d).\n", parcel,
                                   box, parcel, box, parcel, weight);
            g_string_append_printf(facts, "has(p%d,colour,%s). serial(p%d,n%d).\n", parcel,
                                   colours[colour], parcel, parcel);
            if (i > 0)
                g_string_append_printf(facts, "under(p%d,p%d).\n", parcel - 1, parcel);
            heavy += weight >= 6;
            crushed |= fragile && colour == 0;
            fragile = rng_below(&rng, 4) == 0;
            g_string_append_printf(facts, "tag(p%d,post). tag(p%d,%s).\n", parcel, parcel,
                                   fragile ? "fragile" : "sturdy");
        }
        g_string_append_printf(examples, "%s(f(b%d)).\n",
                               (sealed && heavy == 2) || crushed ? "pos" : "neg", box);
    }
    g_autofree char *bias =
        g_strconcat("head_pred(f,1). body_pred(in,2). body_pred(sealed,1). body_pred(weight,2)."
                    "body_pred(has,3). body_pred(under,2). body_pred(tag,2). body_pred(serial,2).",
                    more_bias, NULL);
    write_task(state, bias, facts->str, examples->str);
}

static void each_reasoner_prints_what_it_scored(void **state)
{
    write_boxes(state, "");
    g_autofree char *program = learn_and_rescore(*state, "ilp");
    assert_has(program, "fn:0 ");
    assert_has(program, "fp:0 ");
    assert_has(program, "there are exactly 2 objects that are weight>=6");
    assert_has(program, "has(B, colour, 'Dark red'), A \\== B, under(A, B)");
    assert_has(program, "too many values: serial(_, _)");
    g_free(learn_and_rescore(*state, "tree"));
    g_free(learn_and_rescore(*state, "bayes"));
    g_free(learn_and_rescore(*state, "nscl"));
}

/* The most matches of `pattern` in one clause of a program. */
static unsigned most_in_a_clause(const char *program, const char *pattern)
{
    g_auto(GStrv) clauses = g_regex_split_simple("^%.*$", program, G_REGEX_MULTILINE, 0);
    unsigned most = 0;
    for (char **clause = clauses; *clause; clause++) {
        g_auto(GStrv) parts = g_regex_split_simple(pattern, *clause, 0, 0);
        most = MAX(most, MAX(g_strv_length(parts), 1) - 1);
    }
    return most;
}

static void stated_bounds_are_honoured(void **state)
{
    static const char calls[] = "\\b(?:in|sealed|weight|has|under|tag)\\(";
    for (const char *const *name = (const char *const[]){"ilp", "nscl", NULL}; *name; name++) {
        write_boxes(state, "max_body(3).");
        g_autofree char *brief = learn_and_rescore(*state, *name);
        assert_int_equal(most_in_a_clause(brief, calls), 3);
        assert_has(brief, "exactly 2");
        write_boxes(state, "max_vars(2).");
        g_autofree char *narrow = learn_and_rescore(*state, *name);
        assert_int_equal(most_in_a_clause(narrow, "\\bin\\(|weight\\("), 1);
        write_boxes(state, "max_clauses(1).");
        g_autofree char *single = learn_and_rescore(*state, *name);
        assert_null(strstr(strstr(single, ":-") + 1, ":-"));
    }
}

static void other_statements_are_refused_by_line(void **state)
{
    static const char *const cases[][2] = {
        {"tree", "max_body(4)."},
        {"bayes", "max_vars(4)."},
        {"auto", "max_clauses(2)."},
        {"ilp", "enable_recursion."},
        {"ilp", "body_pred(f,1)."},
        {"nscl", "enable_pi."},
        {"ilp", ":- body_literal(_,red,_,_)."},
        {"ilp", ":- clause(C), #count{V : var_type(C,V,thing)} > 1."},
        {"ilp", "direction(in,(in,out)). direction(f,(in,)). direction(red,(in,))."},
    };
    static const char common[] =
        "head_pred(f,1). body_pred(in,2). body_pred(red,1). type(f,(box,)). type(red,(thing,))."
        "type(in,(thing,box)).\n:- clause(C), #count{V : var_type(C,V,box)} != 1.\n";
    static const char facts[] = "in(x,a). in(y,b). red(x).", examples[] = "pos(f(a)). neg(f(b)).";
    write_task(state, common, facts, examples);
    g_free(learn_and_rescore(*state, "tree"));
    GError *error = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *bias = g_strconcat(common, cases[i][1], NULL);
        write_task(state, bias, facts, examples);
        assert_null(learn(*state, cases[i][0], &error));
        assert_error_says(&error, "bias.pl:3: cannot honour this statement");
    }
}

static void a_stop_leaves_the_best_so_far(void **state)
{
    write_boxes(state, "");
    stop = &(struct stop){.deadline = 0};
    for (const char *const *name =
             (const char *const[]){"ilp", "tree", "bayes", "nscl", "auto", NULL};
         *name; name++) {
        g_autofree char *program = learn_and_rescore(*state, *name);
        assert_has(program, "the best so far when time ran out");
        assert_null(strstr(program, " tp:0 "));
    }
    stop = NULL;
}

/* `red` and `round` are likelier than not of the same objects, so only their probabilities differ.
 */
static void probabilities_of_facts_count(void **state)
{
    g_autoptr(GString) facts = g_string_new(NULL);
    g_autoptr(GString) examples = g_string_new(NULL);
    struct rng rng = rng_keyed(2, 0, 0);
    for (int i = 0; i < 1000; i++) {
        float red = rng_uniform(&rng), round = rng_uniform(&rng) / 2 + (red > 0.5f ? 0.5f : 0);
        g_string_append_printf(facts, "in(s%d,o%d). %.4f::round(o%d). %.4f::red(o%d).\n", i, i,
                               round, i, red, i);
        g_string_append_printf(examples, "%s(f(s%d)).\n", rng_uniform(&rng) < red ? "pos" : "neg",
                               i);
    }
    write_task(state, "head_pred(f,1). body_pred(in,2). body_pred(round,1). body_pred(red,1).",
               facts->str, examples->str);
    GError *error = NULL;
    g_autofree char *program = learn(*state, "ilp", &error);
    assert_no_error(error);
    assert_has(program, "% there is a red object\n");
}

static void folders_that_do_not_fit_say_why(void **state)
{
    static const char *const cases[][4] = {
        {"head_pred(f,2). body_pred(p,1).", "p(a).", "pos(f(a,b)).", "head_pred has 2 arguments"},
        {"head_pred(f,1). body_pred(p,1).", "p(X) :- q(X). q(a).", NULL, "p/1 is defined by rules"},
        {"head_pred(f,1). body_pred(p,4).", "p(a,b,c,d).", NULL, "one to three arguments"},
        {"head_pred(f,1). body_pred(p,1).", "p(z).", NULL, "no fact of a body_pred is about"},
        {"head_pred(f,1). body_pred(p,1).", "1.5::p(a).", NULL, "p(a) is no number from 0 to 1"},
        {"head_pred(f,1). body_pred(p,1).", "p(a).", "pos(f(a)).", "is negative"},
    };
    GError *error = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_task(state, cases[i][0], cases[i][1],
                   cases[i][2] ? cases[i][2] : "pos(f(a)). neg(f(b)).");
        assert_null(learn(*state, "tree", &error));
        assert_int_equal(error_status(error), ERROR_INPUT);
        assert_error_says(&error, cases[i][3]);
    }
}

static void noisy_clevr_tasks_give_the_true_rules(void **state G_GNUC_UNUSED)
{
    static const char *const cases[][3] = {
        {"large-red-sphere", "% there is a large red sphere object\n", ""},
        {"blue-sphere-and-yellow-cube",
         "% there is a yellow cube object and there is a blue sphere object\n", ""},
        {"green-metal-cylinder-or-yellow-rubber-cube", "% there is a metal green cylinder object\n",
         "% there is a rubber yellow cube object\n"},
        {"large-blue-sphere-and-small-yellow-sphere",
         "% there is a large blue sphere object and there is a small yellow sphere object\n", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *name = g_strdup_printf("ilp/clevr-%s-noisy", cases[i][0]);
        g_autofree char *folder = real_data_or_skip(name);
        g_autofree char *program = learn_and_rescore(folder, "ilp");
        g_auto(GStrv) parts = g_strsplit(program, ":-", -1);
        assert_has(program, cases[i][1]);
        assert_has(program, cases[i][2]);
        assert_int_equal(g_strv_length(parts), *cases[i][2] ? 3 : 2);
    }
}

static void trains_and_zendo_are_solved(void **state G_GNUC_UNUSED)
{
    static const char *const names[] = {"ilp/trains4", "ilp/zendo2"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *folder = real_data_or_skip(names[i]);
        g_autofree char *program = learn_and_rescore(folder, "ilp");
        assert_has(program, "f1:1.000");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_folder_test(each_reasoner_prints_what_it_scored),
        scratch_folder_test(stated_bounds_are_honoured),
        scratch_folder_test(other_statements_are_refused_by_line),
        scratch_folder_test(a_stop_leaves_the_best_so_far),
        scratch_folder_test(probabilities_of_facts_count),
        scratch_folder_test(folders_that_do_not_fit_say_why),
        cmocka_unit_test(noisy_clevr_tasks_give_the_true_rules),
        cmocka_unit_test(trains_and_zendo_are_solved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
