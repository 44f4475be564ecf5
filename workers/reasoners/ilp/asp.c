#include "workers/reasoners/ilp/asp.h"

#include <string.h>

struct asp asp_start(struct terms *terms)
{
    return (struct asp){.terms = terms,
                        .known = g_hash_table_new(NULL, NULL),
                        .by_name =
                            g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
}

void asp_finish(struct asp *asp)
{
    g_hash_table_unref(asp->known);
    g_hash_table_unref(asp->by_name);
}

GArray *asp_atoms(struct asp *asp, term_id name)
{
    GArray *atoms = g_hash_table_lookup(asp->by_name, GUINT_TO_POINTER(name));
    if (!atoms) {
        atoms = g_array_new(false, false, sizeof(struct asp_atom));
        g_hash_table_insert(asp->by_name, GUINT_TO_POINTER(name), atoms);
    }
    return atoms;
}

/* Counts a step. Returns false when grounding must stop. */
static bool proceed(struct asp *asp)
{
    if (++asp->steps > ASP_MAX_STEPS || g_hash_table_size(asp->known) > ASP_MAX_ATOMS)
        asp->problem = "it stands for too many statements";
    return !asp->problem;
}

/* Whether the term is `operator` between two integers of 32 bits, which is what clingo has. */
static bool integer_operands(const struct terms *terms, term_id term, const char *operator,
                             int64_t operands[2])
{
    if (!term_is(terms, term, operator, 2))
        return false;
    for (int i = 0; i < 2; i++) {
        const struct term *operand = term_at(terms, term_arguments(terms, term)[i]);
        if (operand->kind != TERM_INTEGER || ABS(operand->integer) > INT32_MAX)
            return false;
        operands[i] = operand->integer;
    }
    return true;
}

bool asp_add(struct asp *asp, term_id atom, size_t offset)
{
    struct terms *terms = asp->terms;
    uint32_t arity = term_arity(terms, atom);
    for (uint32_t i = 0; i < arity; i++) {
        int64_t range[2];
        if (!integer_operands(terms, term_arguments(terms, atom)[i], "..", range))
            continue;
        if (arity > ASP_MAX_VARIABLES)
            asp->problem = "it has too many arguments";
        g_autofree term_id *each = g_memdup2(term_arguments(terms, atom), arity * sizeof *each);
        bool added = false;
        for (int64_t value = range[0]; value <= range[1] && proceed(asp); value++) {
            each[i] = term_integer(terms, value);
            added |=
                asp_add(asp, term_compound(terms, term_name(terms, atom), arity, each), offset);
        }
        return added;
    }
    if (term_at(terms, atom)->depth > TERM_MAX_DEPTH)
        asp->problem = "it builds ever deeper terms";
    if (asp->problem || !g_hash_table_add(asp->known, GUINT_TO_POINTER(atom)))
        return false;
    struct asp_atom entry = {atom, offset};
    g_array_append_val(asp_atoms(asp, term_name(terms, atom)), entry);
    return true;
}

term_id asp_substitute(struct asp *asp, term_id term, const struct asp_bindings *bindings)
{
    struct terms *terms = asp->terms;
    if (term_at(terms, term)->kind == TERM_VARIABLE) {
        term_id value = bindings->values[term_at(terms, term)->integer];
        return value ? value : term;
    }
    uint32_t arity = term_arity(terms, term);
    if (arity == 0)
        return term;
    g_autofree term_id *arguments = g_new(term_id, arity);
    for (uint32_t i = 0; i < arity; i++)
        arguments[i] = asp_substitute(asp, term_arguments(terms, term)[i], bindings);
    term = term_compound(terms, term_name(terms, term), arity, arguments);
    int64_t operands[2];
    if (integer_operands(terms, term, "+", operands))
        return term_integer(terms, operands[0] + operands[1]);
    if (integer_operands(terms, term, "-", operands))
        return term_integer(terms, operands[0] - operands[1]);
    if (integer_operands(terms, term, "*", operands))
        return term_integer(terms, operands[0] * operands[1]);
    if (integer_operands(terms, term, "/", operands) && operands[1] != 0)
        return term_integer(terms, operands[0] / operands[1]);
    return term;
}

bool asp_compares(const struct terms *terms, term_id goal, int64_t order, bool *holds)
{
    static const struct {
        const char *name;
        bool below, equal, above;
    } comparisons[] = {{"=", 0, 1, 0},  {"==", 0, 1, 0}, {"!=", 1, 0, 1}, {"<", 1, 0, 0},
                       {"<=", 1, 1, 0}, {">", 0, 0, 1},  {">=", 0, 1, 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(comparisons); i++) {
        if (term_is(terms, goal, comparisons[i].name, 2)) {
            *holds = order < 0    ? comparisons[i].below
                     : order == 0 ? comparisons[i].equal
                                  : comparisons[i].above;
            return true;
        }
    }
    return false;
}

static bool match(struct asp *asp, term_id pattern, term_id value, struct asp_bindings *bindings)
{
    const struct terms *terms = asp->terms;
    const struct term *term = term_at(terms, pattern);
    if (term->ground)
        return pattern == value;
    if (term->kind == TERM_VARIABLE) {
        term_id *bound = &bindings->values[term->integer];
        return *bound ? *bound == value : (*bound = value);
    }
    const char *name = term_at(terms, term_name(terms, pattern))->text;
    if (*name && strchr("+-*/.", *name))
        asp->problem = "it has arithmetic on a variable that nothing has bound";
    if (term_name(terms, pattern) != term_name(terms, value) ||
        term->length != term_arity(terms, value))
        return false;
    for (uint32_t i = 0; i < term->length; i++)
        if (!match(asp, term->parts[i + 1], term_arguments(terms, value)[i], bindings))
            return false;
    return true;
}

/* clingo's order of ground terms: numbers, then names, then compounds by arity and parts. */
static int64_t order_of(const struct terms *terms, term_id first, term_id second)
{
    const struct term *a = term_at(terms, first), *b = term_at(terms, second);
    if (first == second)
        return 0;
    if (a->kind == TERM_INTEGER || b->kind == TERM_INTEGER)
        return b->kind != TERM_INTEGER || (a->kind == TERM_INTEGER && a->integer < b->integer) ? -1
                                                                                               : 1;
    if (a->kind != b->kind)
        return a->kind - b->kind;
    if (a->kind != TERM_COMPOUND)
        return strcmp(a->text, b->text);
    int64_t order = (int64_t)a->length - b->length;
    for (uint32_t i = 0; order == 0 && i <= a->length; i++)
        order = order_of(terms, a->parts[i], b->parts[i]);
    return order;
}

struct query {
    struct asp *asp;
    const GArray *goals;
    asp_visitor *visit;
    void *context;
};

static void solve(const struct query *query, uint64_t left, const struct asp_bindings *bindings);

/* Matches `pattern` with each known atom. With no `query`, only reports whether any matches. */
static bool match_atoms(struct asp *asp, term_id pattern, const struct asp_bindings *bindings,
                        const struct query *query, uint64_t left)
{
    if (term_at(asp->terms, pattern)->ground) {
        bool known = g_hash_table_contains(asp->known, GUINT_TO_POINTER(pattern));
        if (known && query)
            solve(query, left, bindings);
        return known;
    }
    const GArray *atoms = asp_atoms(asp, term_name(asp->terms, pattern));
    for (guint i = 0; i < atoms->len && proceed(asp); i++) {
        struct asp_bindings extended = *bindings;
        if (!match(asp, pattern, g_array_index(atoms, struct asp_atom, i).term, &extended))
            continue;
        if (!query)
            return true;
        solve(query, left, &extended);
    }
    return false;
}

static void solve_equation(const struct query *query, term_id pattern, term_id value, uint64_t left,
                           const struct asp_bindings *bindings)
{
    struct asp *asp = query->asp;
    int64_t range[2] = {0, 0};
    bool ranged = integer_operands(asp->terms, value, "..", range);
    for (int64_t each = range[0]; each <= range[1] && proceed(asp); each++) {
        struct asp_bindings extended = *bindings;
        if (match(asp, pattern, ranged ? term_integer(asp->terms, each) : value, &extended))
            solve(query, left, &extended);
    }
}

/* Pursues a goal other than a negation. Returns false if it must wait for more bindings. */
static bool pursue(const struct query *query, term_id goal, uint64_t left,
                   const struct asp_bindings *bindings)
{
    const struct terms *terms = query->asp->terms;
    const term_id *sides = term_arguments(terms, goal);
    bool holds;
    if (!asp_compares(terms, goal, 0, &holds)) {
        match_atoms(query->asp, goal, bindings, query, left);
        return true;
    }
    bool known[2] = {term_at(terms, sides[0])->ground, term_at(terms, sides[1])->ground};
    if ((term_is(terms, goal, "=", 2) || term_is(terms, goal, "==", 2)) && (known[0] || known[1]))
        solve_equation(query, sides[!known[1]], sides[known[1]], left, bindings);
    else if (!known[0] || !known[1])
        return false;
    else if (asp_compares(terms, goal, order_of(terms, sides[0], sides[1]), &holds) && holds)
        solve(query, left, bindings);
    return true;
}

/* `left` has a bit for each goal that is still open. Negations come last. */
static void solve(const struct query *query, uint64_t left, const struct asp_bindings *bindings)
{
    struct asp *asp = query->asp;
    bool refuted = false, waiting = false;
    for (guint i = 0; i < query->goals->len && proceed(asp); i++) {
        if (!(left >> i & 1))
            continue;
        term_id goal = asp_substitute(asp, g_array_index(query->goals, term_id, i), bindings);
        if (term_is(asp->terms, goal, "not", 1))
            refuted |= match_atoms(asp, term_arguments(asp->terms, goal)[0], bindings, NULL, 0);
        else if (pursue(query, goal, left & ~(UINT64_C(1) << i), bindings))
            return;
        else
            waiting = true;
    }
    if (waiting)
        asp->problem = "it compares a variable that nothing has bound";
    if (!refuted && !asp->problem)
        query->visit(bindings, query->context);
}

void asp_solve(struct asp *asp, const GArray *goals, asp_visitor *visit, void *context)
{
    if (goals->len > 64)
        asp->problem = "it has more than 64 conditions";
    else
        solve(&(struct query){asp, goals, visit, context}, UINT64_MAX, &(struct asp_bindings){0});
}
