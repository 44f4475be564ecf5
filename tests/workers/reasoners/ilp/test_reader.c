#include "base/rng.h"
#include "tests/support/check.h"
#include "tests/support/swipl.h"
#include "workers/reasoners/ilp/reader.h"

static const char *const samples[] = {
    "edge(a, 12,f(g(0))).\n",
    "'Odd name'('it''s', 'a\\nb\\x41\\', \"say \\\"hi\\\"\", `hi`, '[]', []).\n",
    "numbers(-3, - 3, 4-1, 0'a, 0'\\n, 0xff, 0b11, 1.5e3, 0.1, 1.0e20).\n",
    "long(123456789012345678901234567890).\n",
    "lists([1,2|T], [[a],[]], {x,y}, T, _, _).\n",
    "p(X) :- X > 1 + 2 * 3 - 4, \\+ q(X), (r -> s ; t), X = -(1), - - a = b^c^d.\n",
    ":- dynamic a/1, b/2.\n",
    "names(+, -, f(*), [:-], caf\xc3\xa9, a:b:c, (a :- b)). % comment\n",
    "/* a\n comment */ spaced( a ,\n b ) .\n",
};

/* Returns each clause written back, one a line. */
static char *read_all(enum dialect dialect, const char *text, size_t size, GError **error)
{
    struct terms *terms = terms_create();
    GString *out = g_string_new(NULL);
    struct reader *reader = reader_create(terms, dialect, "in.pl", text, size, error);
    for (struct statement clause; reader && reader_next(reader, &clause, error);) {
        term_write(out, terms,
                   clause.arity ? term_compound(terms, clause.name, clause.arity, clause.arguments)
                                : clause.name);
        g_string_append(out, ".\n");
    }
    reader_destroy(reader);
    terms_destroy(terms);
    return g_string_free(out, false);
}

static char *read_text(enum dialect dialect, const char *text)
{
    g_autoptr(GError) error = NULL;
    char *written = read_all(dialect, text, strlen(text), &error);
    assert_no_error(error);
    return written;
}

static void reads_what_prolog_reads(void **state)
{
    (void)state;
    g_autoptr(GString) program = g_string_new(":- encoding(utf8).\n:- style_check(-singleton).\n");
    for (size_t i = 0; i < G_N_ELEMENTS(samples); i++) {
        g_autofree char *ours = read_text(DIALECT_PROLOG, samples[i]);
        g_autofree char *theirs =
            g_strndup(samples[i], (size_t)(strrchr(samples[i], '.') - samples[i]));
        *strrchr(ours, '.') = '\0';
        g_string_append_printf(program, "both(%zu, (%s), (%s)).\n", i, ours, theirs);
    }
    g_autofree char *differing =
        swipl_run(program->str, "forall((both(N, A, B), A \\=@= B), print(N-A-B))");
    assert_string_equal(differing, "");
}

static void accepts_files_as_people_save_them(void **state)
{
    (void)state;
    const char *variants[] = {"a(1).\nb(2).\n",
                              "\xef\xbb\xbf"
                              "a(1).\r\n\r\nb(2).",
                              "#!swipl\na(1). % c\rb(2).%"};
    for (size_t i = 0; i < G_N_ELEMENTS(variants); i++) {
        g_autofree char *written = read_text(DIALECT_PROLOG, variants[i]);
        assert_string_equal(written, variants[0]);
    }
}

static void reads_tuples_and_aggregates(void **state)
{
    (void)state;
    g_autofree char *written =
        read_text(DIALECT_ASP, "t(p,(a,)).t(q,(a,b,)).%* x. *%t(r,(a)).:- #count{V:p(V)}!=1.");
    assert_string_equal(
        written, "t(p,''(a)).\nt(q,''(a,b)).\nt(r,a).\n':-'('!='('#count'(':'(_0,p(_0))),1)).\n");
}

static void errors_name_the_line_and_cause(void **state)
{
    (void)state;
    const char *cases[][2] = {
        {"a.\nb(1 2).", "in.pl:2: syntax error: expected a comma or a closing parenthesis"},
        {"a.\r\n\r\nb(1)\r\nc(2).", "in.pl:4: syntax error: expected an operator or a full stop"},
        {"a(1)", "the file ends inside a clause"},
        {"a.\nb('x).\n\n", "in.pl:2: syntax error: this quotation is never closed"},
        {"a. /* b.", "this comment is never closed"},
        {"a('\\q').", "unknown escape"},
        {"a(1e999).", "too large"},
        {"a([1,2).", "closing bracket"},
        {"X.", "must start with a name"},
        {"a.\nb(\xe9).", "in.pl:2: this is not UTF-8"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        GError *error = NULL;
        g_free(read_all(DIALECT_PROLOG, cases[i][0], strlen(cases[i][0]), &error));
        assert_error_says(&error, cases[i][1]);
    }
}

static void limits_nesting_but_not_lists(void **state)
{
    (void)state;
    const char *units[] = {"f(", "[", "(", "- ", "a+", "a,", "{", "0,"};
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        bool list = i + 1 == G_N_ELEMENTS(units);
        g_autoptr(GString) text = g_string_new(list ? "p([" : "p :- ");
        for (int repeat = 0; repeat < 100000; repeat++)
            g_string_append(text, units[i]);
        g_string_append(text, list ? "0])." : "a.");
        GError *error = NULL;
        g_free(read_all(DIALECT_PROLOG, text->str, text->len, &error));
        if (list)
            assert_no_error(error);
        else
            assert_error_says(&error, "nested at most 500 deep");
    }
}

/* Whatever is accepted must read back the same. */
static void survives_damaged_text(void **state)
{
    (void)state;
    static const char bytes[] = "()[]{},|.'\"`\\%/*0x_A-: \n\x01\xc3";
    uint32_t accepted = 0;
    for (uint64_t seed = 0; seed < 3000; seed++) {
        struct rng rng = rng_keyed(seed, 0, 0);
        const char *sample = samples[seed % G_N_ELEMENTS(samples)];
        size_t size = strlen(sample) - (seed % 5 ? 0 : rng_below(&rng, 20));
        g_autofree char *text = g_strndup(sample, size);
        for (uint32_t changes = rng_below(&rng, 3); changes > 0; changes--)
            text[rng_below(&rng, (uint32_t)size)] = bytes[rng_below(&rng, sizeof bytes)];
        enum dialect dialect = seed % 7 ? DIALECT_PROLOG : DIALECT_ASP;
        g_autoptr(GError) error = NULL;
        g_autofree char *once = read_all(dialect, text, size, &error);
        if (error || dialect == DIALECT_ASP)
            continue;
        g_autofree char *twice = read_text(dialect, once);
        assert_string_equal(once, twice);
        accepted++;
    }
    assert_true(accepted > 500);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_what_prolog_reads),
        cmocka_unit_test(accepts_files_as_people_save_them),
        cmocka_unit_test(reads_tuples_and_aggregates),
        cmocka_unit_test(errors_name_the_line_and_cause),
        cmocka_unit_test(limits_nesting_but_not_lists),
        cmocka_unit_test(survives_damaged_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
