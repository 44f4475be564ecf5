/* The loadable module that runs background knowledge on SWI-Prolog. */
#include <SWI-Prolog.h>
#include <math.h>

#include "workers/reasoners/ilp/prolog.h"

static struct terms *store;
static GHashTable *atoms; /* term_id -> atom_t */

/* What the background prints goes to standard error. The first error in loading is kept, to be
 * reported in our own form. */
static const char setup[] =
    "set_stream(user_error, alias(user_output)), set_output(user_error),"
    "set_prolog_flag(encoding, utf8), style_check(-discontiguous), style_check(-singleton),"
    "nb_setval(groundwork_problem, ''),"
    "assertz((user:message_hook(Term, error, _) :-"
    "  ( nb_getval(groundwork_problem, '')"
    "  -> ( Term = error(syntax_error(_), file(_, Line, _, _)) -> true"
    "     ; source_location(_, Line) -> true ; Line = 1 ),"
    "     ( Term = error(Cause, _) -> true ; Cause = Term ),"
    "     format(atom(Text), '~w: Prolog reports ~q', [Line, Cause]),"
    "     nb_setval(groundwork_problem, Text)"
    "  ; true )))";

static atom_t atom_of(term_id name)
{
    atom_t atom = (atom_t)g_hash_table_lookup(atoms, GUINT_TO_POINTER(name));
    if (!atom) {
        const struct term *term = term_at(store, name);
        atom = PL_new_atom_mbchars(REP_UTF8, term->length, term->text);
        g_hash_table_insert(atoms, GUINT_TO_POINTER(name), (void *)atom);
    }
    return atom;
}

static bool put_term(term_t target, term_id id);

static bool put_goal(term_t target, term_id name, uint32_t arity, const term_id *arguments)
{
    term_t parts = PL_new_term_refs((int)arity);
    for (uint32_t i = 0; i < arity; i++)
        if (arguments[i] && !put_term(parts + i, arguments[i]))
            return false;
    return PL_cons_functor_v(target, PL_new_functor(atom_of(name), arity), parts);
}

/* `target` must be unbound. */
static bool put_term(term_t target, term_id id)
{
    if (term_is_cons(store, id)) {
        term_t tail = PL_copy_term_ref(target), item = PL_new_term_ref();
        for (; term_is_cons(store, id); id = term_arguments(store, id)[1])
            if (!PL_unify_list(tail, item, tail) || !put_term(item, term_arguments(store, id)[0]))
                return false;
        return put_term(tail, id);
    }
    const struct term *term = term_at(store, id);
    if (term->kind == TERM_INTEGER)
        return PL_unify_int64(target, term->integer);
    if (term->kind == TERM_ATOM)
        return id == TERM_NIL ? PL_unify_nil(target) : PL_unify_atom(target, atom_of(id));
    if (term->kind == TERM_STRING)
        return PL_unify_chars(target, PL_STRING | REP_UTF8, term->length, term->text);
    term_t built = PL_new_term_ref();
    return (term->kind == TERM_NUMERAL
                ? PL_chars_to_term(term->text, built)
                : put_goal(built, term->parts[0], term->length, term->parts + 1)) &&
           PL_unify(target, built);
}

/* Each reading function returns TERM_NONE for what the store cannot hold. */
static term_id get_term(term_t source, int depth);

static term_id get_text(term_t source, enum term_kind kind, unsigned conversion)
{
    char *text;
    size_t length;
    if (!PL_get_nchars(source, &length, &text, conversion | REP_UTF8 | BUF_DISCARDABLE))
        return TERM_NONE;
    return term_from_text(store, kind, text, length);
}

static term_id get_list(term_t source, int depth)
{
    term_t tail = PL_copy_term_ref(source), item = PL_new_term_ref();
    size_t length;
    if (PL_skip_list(source, 0, &length) == PL_CYCLIC_TERM)
        return TERM_NONE;
    g_autofree term_id *items = g_new(term_id, length);
    for (size_t i = 0; i < length; i++)
        if (!PL_get_list(tail, item, tail) || !(items[i] = get_term(item, depth + 1)))
            return TERM_NONE;
    term_id list = get_term(tail, depth + 1);
    while (list && length-- > 0)
        list = term_compound(store, TERM_CONS, 2, (term_id[]){items[length], list});
    return list;
}

static bool get_arguments(term_t source, size_t arity, term_id *arguments, int depth)
{
    term_t part = PL_new_term_ref();
    for (size_t i = 0; i < arity; i++)
        if (!arguments[i] &&
            (!PL_get_arg(i + 1, source, part) || !(arguments[i] = get_term(part, depth + 1))))
            return false;
    return true;
}

static term_id get_compound(term_t source, int depth)
{
    atom_t name;
    size_t arity;
    term_t name_term = PL_new_term_ref();
    if (!PL_get_name_arity(source, &name, &arity) || arity == 0 || !PL_put_atom(name_term, name))
        return TERM_NONE;
    g_autofree term_id *arguments = g_new0(term_id, arity);
    term_id own_name = get_term(name_term, depth);
    return own_name && get_arguments(source, arity, arguments, depth)
               ? term_compound(store, own_name, (uint32_t)arity, arguments)
               : TERM_NONE;
}

static term_id get_term(term_t source, int depth)
{
    int64_t integer;
    double real;
    switch (depth > TERM_MAX_DEPTH ? PL_VARIABLE : PL_term_type(source)) {
    case PL_INTEGER:
        return PL_get_int64(source, &integer) ? term_integer(store, integer)
                                              : get_text(source, TERM_NUMERAL, CVT_INTEGER);
    case PL_FLOAT:
        return PL_get_float(source, &real) && isfinite(real) ? term_float(store, real) : TERM_NONE;
    case PL_NIL:
        return TERM_NIL;
    case PL_ATOM:
        return get_text(source, TERM_ATOM, CVT_ATOM);
    case PL_STRING:
        return get_text(source, TERM_STRING, CVT_STRING);
    case PL_LIST_PAIR:
        return get_list(source, depth);
    case PL_TERM:
        return get_compound(source, depth);
    default:
        return TERM_NONE;
    }
}

/* Runs `Input-Output-Goal`, given as text, with Input bound to `input`. `output` may be 0. */
static bool run(const char *text, term_t input, term_t output)
{
    term_t whole = PL_new_term_ref(), pair = PL_new_term_ref(), goal = PL_new_term_ref();
    return PL_chars_to_term(text, whole) && PL_get_arg(1, whole, pair) &&
           PL_get_arg(2, whole, goal) && PL_unify_arg(1, pair, input) &&
           (!output || PL_unify_arg(2, pair, output)) &&
           PL_call_predicate(NULL, PL_Q_NODEBUG | PL_Q_CATCH_EXCEPTION,
                             PL_predicate("call", 1, "user"), goal);
}

/* Runs a goal that loads `source`. An error in the source is reported under `name`. */
static bool consult(const char *goal, const char *source, const char *name, GError **error)
{
    term_t input = PL_new_term_ref(), output = PL_new_term_ref();
    char *problem;
    if (!PL_unify_chars(input, PL_ATOM | REP_UTF8, (size_t)-1, source) || !run(goal, input, 0) ||
        !run("_-Text-nb_getval(groundwork_problem, Text)", input, output) ||
        !PL_get_chars(output, &problem, CVT_ATOM | REP_UTF8))
        return error_input(error, "%s: Prolog could not load it", name);
    return !*problem || error_input(error, "%s:%s", name, problem);
}

static bool start(struct terms *terms, const char *path, GError **error)
{
    static char *arguments[] = {"swipl",      "-q", "--no-signals", "--no-tty", "--no-threads",
                                "--no-debug", "-f", "none",         NULL};
    if (store)
        return error_failed(error, "Prolog can serve only one task in a process");
    store = terms;
    atoms = g_hash_table_new(NULL, NULL);
    g_autofree char *goal = g_strdup_printf("_-_-(%s)", setup);
    if (!PL_initialise(G_N_ELEMENTS(arguments) - 1, arguments) || !run(goal, PL_new_term_ref(), 0))
        return error_failed(error, "SWI-Prolog did not start");
    return consult("Path-_-load_files(user:Path, [])", path, path, error);
}

static bool load(const char *text, GError **error)
{
    return consult("Text-_-(open_string(Text, Stream), load_files(user:learned, [stream(Stream)]))",
                   text, "the learned program", error);
}

/* Runs a test of `Goal`, the most general call of the predicate. */
static bool has_property(const char *test, term_id name, uint32_t arity)
{
    fid_t frame = PL_open_foreign_frame();
    g_autofree term_id *unbound = g_new0(term_id, arity);
    term_t goal = PL_new_term_ref();
    bool holds = put_goal(goal, name, arity, unbound) && run(test, goal, 0);
    PL_discard_foreign_frame(frame);
    return holds;
}

static bool defines(term_id name, uint32_t arity)
{
    return has_property("Goal-_-predicate_property(user:Goal, defined)", name, arity);
}

/* `query` is call_with_inference_limit(Goal, Limit, Result) over the references from `first`. */
static bool collect(qid_t query, term_t first, uint32_t arity, const term_id *arguments,
                    uint32_t most, GArray *rows)
{
    bool ground = true;
    for (uint32_t i = 0; i < arity; i++)
        ground &= arguments[i] != TERM_NONE;
    for (uint32_t count = 0; PL_next_solution(query); count++) {
        char *result;
        if (count == most || !PL_get_atom_chars(first + 2, &result) ||
            g_str_equal(result, "inference_limit_exceeded"))
            return false;
        g_array_append_vals(rows, arguments, arity);
        fid_t frame = PL_open_foreign_frame();
        bool read =
            get_arguments(first, arity, &g_array_index(rows, term_id, rows->len - arity), 0);
        PL_close_foreign_frame(frame);
        if (!read || ground)
            return read;
    }
    return !PL_exception(query);
}

static bool call_limited(term_id name, uint32_t arity, const term_id *arguments, uint32_t most,
                         GArray *rows)
{
    static predicate_t limited;
    if (!limited)
        limited = PL_predicate("call_with_inference_limit", 3, "user");
    fid_t frame = PL_open_foreign_frame();
    term_t first = PL_new_term_refs(3);
    bool decided =
        put_goal(first, name, arity, arguments) && PL_put_integer(first + 1, PROLOG_MAX_INFERENCES);
    if (decided) {
        qid_t query = PL_open_query(NULL, PL_Q_NODEBUG | PL_Q_CATCH_EXCEPTION, limited, first);
        decided = collect(query, first, arity, arguments, most, rows);
        PL_close_query(query);
    }
    PL_clear_exception();
    PL_discard_foreign_frame(frame);
    return decided;
}

static bool call(term_id name, uint32_t arity, const term_id *arguments, GArray *rows)
{
    return call_limited(name, arity, arguments, PROLOG_MAX_ANSWERS, rows);
}

static bool facts(term_id name, uint32_t arity, GArray *rows)
{
    g_autofree term_id *unbound = g_new0(term_id, arity);
    return has_property("Goal-_-predicate_property(user:Goal, number_of_rules(0))", name, arity) &&
           call_limited(name, arity, unbound, UINT32_MAX, rows);
}

__attribute__((visibility("default")))
const struct prolog groundwork_prolog = {start, load, defines, facts, call};
