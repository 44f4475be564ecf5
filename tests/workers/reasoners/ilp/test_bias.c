#include "tests/support/check.h"
#include "workers/reasoners/ilp/bias.h"

#define PREAMBLE "head_pred(f,2). body_pred(p,2).\n"

static int make_terms(void **state)
{
    *state = terms_create();
    return 0;
}

static int free_terms(void **state)
{
    terms_destroy(*state);
    return 0;
}

static struct bias *parse(struct terms *terms, const char *text, GError **error)
{
    struct reader *reader = reader_create(terms, DIALECT_ASP, "bias.pl", text, strlen(text), error);
    struct bias *bias = bias_read(terms, reader, (struct bias_overrides){.max_body = 4}, error);
    reader_destroy(reader);
    return bias;
}

static struct bias *parse_well(struct terms *terms, const char *text)
{
    g_autoptr(GError) error = NULL;
    struct bias *bias = parse(terms, text, &error);
    assert_no_error(error);
    return bias;
}

static void rules_derive_declarations(void **state)
{
    struct bias *bias = parse_well(
        *state, PREAMBLE
        "max_body(9). max_vars(N) :- width(W), N = W + 2. width(3).\n"
        "type(f,(a,b)). type(p,(b,b)). constant(red,b). constant(big,a). constant(old,a). "
        "skip(old).\n"
        "body_pred(P,1) :- constant(P,_), not skip(P).\n type(P,(T,)) :- constant(P,T).\n");
    assert_int_equal(bias->body->len, 3);
    const struct declaration *last = &g_array_index(bias->body, struct declaration, 2);
    assert_true(term_is(*state, last->name, "big", 0) && term_is(*state, last->types[0], "a", 0));
    assert_int_equal(bias->max_vars, 5);
    assert_int_equal(bias->max_body, 4);
    assert_true(bias->typed && !bias->directed && !bias->recursion);
    bias_destroy(bias);
}

static void constraints_become_quotas_and_bans(void **state)
{
    struct bias *bias = parse_well(
        *state, PREAMBLE "enable_recursion. non_datalog. body_pred(q,1). once(p).\n"
                         ":- clause(C), #count{V : clause_var(C,V), var_type(C,V,a)} != 1.\n"
                         ":- once(P), clause(C), 2 < #count{Vars : body_literal(C,P,A,Vars)}.\n"
                         ":- clause(C), not body_var(C,1).\n"
                         ":- body_literal(1,q,_,_).\n"
                         "bad_body(p,Vars) :- vars(_,Vars), Vars = (V,_), V != 0.\n");
    const struct quota *quotas = (const struct quota *)bias->quotas->data;
    assert_int_equal(bias->quotas->len, 2);
    assert_true(term_is(*state, quotas[0].type, "a", 0) && quotas[0].least == 1 &&
                quotas[0].most == 1);
    assert_true(term_is(*state, quotas[1].predicate, "p", 0) && quotas[1].least == 0 &&
                quotas[1].most == 2);
    assert_int_equal(bias->required_head_vars, 2);
    assert_int_equal(bias_banned(bias, term_atom(*state, "q"), 1, (uint8_t[]){4}), 2);
    assert_int_equal(bias_banned(bias, term_atom(*state, "p"), 2, (uint8_t[]){0, 3}), 0);
    assert_int_equal(bias_banned(bias, term_atom(*state, "p"), 2, (uint8_t[]){3, 0}), 3);
    bias_destroy(bias);
}

static void nothing_is_ignored(void **state)
{
    const char *cases[][2] = {
        {"max_var(3).", "max_vars"},
        {"max_vars(3,4).", "takes 1 argument"},
        {"max_vars(99).", "from 1 to 15"},
        {"max_vars(3). max_vars(4).", "twice"},
        {"head_pred(g,1).", "exactly one head_pred"},
        {"type(f,(a,b)). type(p,(a,)).", "p/2 needs a type with 2 items"},
        {"direction(f,(in,both)).", "in or out"},
        {"body_pred(X,1).", "nothing binds"},
        {"body_pred(a;b,1).", "semicolons"},
        {"{body_pred(q,1)}.", "not a plain declaration"},
        {"#show body_literal/4.", "not a plain declaration"},
        {"max_vars(3) :- body_size(0,2).", "only a constraint"},
        {"a :- not b. b :- not a.", "negates something"},
        {"n(z). n(s(X)) :- n(X).", "deeper"},
        {":- body_literal(C,p,_,(A,B)), body_literal(C,p,_,(B,A)).", "none of the forms"},
        {":- body_literal(_,p,_,(0,3)).", "number of a variable"},
        {":- clause(C), #count{V : var_type(C,V,a)} != 2.", "none of the forms"},
        {":- body_size(_,2).", "none of the forms"},
        {":- recursive.", "none of the forms"},
        {"enable_recursion. :- not body_var(_,1).", "none of the forms"},
        {"enable_recursion. :- clause(C), C > 0, not body_var(C,1).", "none of the forms"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strconcat(PREAMBLE, cases[i][0], NULL);
        GError *error = NULL;
        if (parse(*state, text, &error))
            fail_msg("accepted %s", cases[i][0]);
        assert_true(g_str_has_prefix(error->message, "bias.pl:2: "));
        assert_error_says(&error, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rules_derive_declarations),
        cmocka_unit_test(constraints_become_quotas_and_bans),
        cmocka_unit_test(nothing_is_ignored),
    };
    return cmocka_run_group_tests(tests, make_terms, free_terms);
}
