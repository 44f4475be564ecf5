#include "workers/reasoners/ilp/constraint.h"

#include "workers/reasoners/ilp/bits.h"

#define LOCAL 15 /* in a ban's pattern: any variable that is not in the head */

static const char unsupported[] = "it is none of the forms of constraint listed in docs/learn.md";

struct ban {
    uint64_t key; /* first, for g_int64_hash */
    uint32_t clauses;
};

struct context {
    struct asp *asp;
    struct bias *bias;
    term_id subject;    /* the one goal, or the head, that speaks of the rule being built */
    GHashTable *banned; /* the set of ground body_literal/4 that the statement forbids */
};

bool constraint_reserved(const struct terms *terms, term_id name)
{
    static const char *const names[] = {"bad_body",
                                        "base_clause",
                                        "body_literal",
                                        "body_size",
                                        "body_var",
                                        "clause",
                                        "clause_var",
                                        "head_literal",
                                        "head_var",
                                        "head_vars",
                                        "invented",
                                        "recursive",
                                        "recursive_clause",
                                        "singleton",
                                        "size",
                                        "var",
                                        "var_member",
                                        "var_pos",
                                        "var_type",
                                        "vars",
                                        "direction_",
                                        "max_size",
                                        "multiclause",
                                        "num_in_args",
                                        "num_clauses",
                                        "pi",
                                        "prop",
                                        "safe_bvar",
                                        "head_connected",
                                        "type_mismatch",
                                        "pred_arg_type",
                                        NULL};
    return term_at(terms, name)->kind == TERM_ATOM &&
           g_strv_contains(names, term_at(terms, name)->text);
}

static uint64_t ban_key(const struct bias *bias, term_id predicate, uint32_t arity,
                        const uint8_t *variables)
{
    uint64_t key = hash_step(predicate, (uint64_t)arity << 32);
    for (uint32_t i = 0; i < arity; i++)
        key = hash_step(key, variables[i] < bias->head.arity ? variables[i] : LOCAL);
    return key;
}

uint32_t bias_banned(const struct bias *bias, term_id predicate, uint32_t arity,
                     const uint8_t *variables)
{
    uint64_t key = ban_key(bias, predicate, arity, variables);
    const struct ban *ban = g_hash_table_lookup(bias->bans, &key);
    return ban ? ban->clauses : 0;
}

static term_id make(struct terms *terms, const char *name, uint32_t arity, const term_id *arguments)
{
    return term_compound(terms, term_atom(terms, name), arity, arguments);
}

static uint32_t numbered_clauses(const struct bias *bias)
{
    return bias->recursion || bias->invention ? bias->max_clauses : 1;
}

/* Adds vars/2 for each way to complete `tuple` with distinct variables. */
static void add_tuples(struct context *context, term_id *tuple, uint32_t filled, uint32_t arity,
                       uint32_t used)
{
    struct terms *terms = context->asp->terms;
    if (filled == arity) {
        term_id parts[] = {term_integer(terms, arity), make(terms, "", arity, tuple)};
        asp_add(context->asp, make(terms, "vars", 2, parts), 0);
        if (g_hash_table_size(context->asp->known) > ASP_MAX_ATOMS)
            context->asp->problem = "it stands for too many statements";
        return;
    }
    for (uint32_t variable = 0; variable < context->bias->max_vars; variable++) {
        tuple[filled] = term_integer(terms, variable);
        if (!(used >> variable & 1) && !context->asp->problem)
            add_tuples(context, tuple, filled + 1, arity, used | 1u << variable);
    }
}

/* Adds vars/2 and `callable`/2, the names and arities that a body may use. */
static void add_generator_atoms(struct context *context)
{
    struct terms *terms = context->asp->terms;
    const GArray *body = context->bias->body;
    uint32_t arities = 0;
    for (guint i = 0; i <= body->len; i++) {
        const struct declaration *declared =
            i < body->len ? &g_array_index(body, struct declaration, i) : &context->bias->head;
        term_id parts[] = {declared->name, term_integer(terms, declared->arity)};
        asp_add(context->asp, make(terms, "#callable", 2, parts), 0);
        if (!(arities >> declared->arity & 1))
            add_tuples(context, (term_id[BIAS_MAX_ARITY]){0}, 0, declared->arity, 0);
        arities |= 1u << declared->arity;
    }
}

static void collect_ban(const struct asp_bindings *bindings, void *data)
{
    struct context *context = data;
    g_hash_table_add(context->banned,
                     GUINT_TO_POINTER(asp_substitute(context->asp, context->subject, bindings)));
}

/* Turns the banned literals into patterns. Variables outside the head have no fixed numbers here,
 * so a pattern must be banned under all their numberings. */
static void record_bans(struct context *context)
{
    const struct terms *terms = context->asp->terms;
    struct bias *bias = context->bias;
    g_autoptr(GHashTable) missing =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    GHashTableIter each;
    void *literal;
    for (g_hash_table_iter_init(&each, context->banned);
         g_hash_table_iter_next(&each, &literal, NULL);) {
        const term_id *parts = term_arguments(terms, GPOINTER_TO_UINT(literal));
        uint32_t clause = (uint32_t)term_at(terms, parts[0])->integer;
        uint32_t arity = term_arity(terms, parts[3]), numberings = 1, locals = 0;
        uint8_t variables[BIAS_MAX_ARITY];
        for (uint32_t i = 0; i < arity; i++) {
            variables[i] = (uint8_t)term_at(terms, term_arguments(terms, parts[3])[i])->integer;
            if (variables[i] >= bias->head.arity)
                numberings *= bias->max_vars - bias->head.arity - locals++;
        }
        uint64_t key = ban_key(bias, parts[1], arity, variables), per_clause = key + clause;
        struct ban *ban = g_hash_table_lookup(bias->bans, &key);
        if (!ban)
            g_hash_table_add(bias->bans, ban = g_memdup2(&(struct ban){key, 0}, sizeof *ban));
        ban->clauses |= 1u << clause;
        uint32_t left = GPOINTER_TO_UINT(g_hash_table_lookup(missing, &per_clause));
        left = (left ? left : numberings) - 1;
        if (left)
            g_hash_table_insert(missing, g_memdup2(&per_clause, sizeof per_clause),
                                GUINT_TO_POINTER(left));
        else
            g_hash_table_remove(missing, &per_clause);
    }
    if (g_hash_table_size(missing) > 0)
        context->asp->problem = "it depends on the number of a variable that is not in the head";
}

/* Bans each body_literal(parts...) for which `conditions` hold. */
static void apply_ban(struct context *context, const term_id parts[4], GArray *conditions)
{
    struct terms *terms = context->asp->terms;
    term_id ranges[] = {make(terms, "clause", 1, parts), make(terms, "#callable", 2, parts + 1),
                        make(terms, "vars", 2, parts + 2)};
    g_array_prepend_vals(conditions, ranges, G_N_ELEMENTS(ranges));
    add_generator_atoms(context);
    context->subject = make(terms, "body_literal", 4, parts);
    g_autoptr(GHashTable) banned = context->banned = g_hash_table_new(NULL, NULL);
    asp_solve(context->asp, conditions, collect_ban, context);
    record_bans(context);
}

static bool is_kind(const struct terms *terms, term_id term, enum term_kind kind)
{
    return term_at(terms, term)->kind == kind;
}

static void add_quota(struct context *context, struct quota quota)
{
    GArray *quotas = context->bias->quotas;
    for (guint i = 0; i < quotas->len; i++) {
        struct quota *known = &g_array_index(quotas, struct quota, i);
        if (known->type == quota.type && known->predicate == quota.predicate) {
            known->least = MAX(known->least, quota.least);
            known->most = MIN(known->most, quota.most);
            return;
        }
    }
    if (quotas->len == BIAS_MAX_QUOTAS)
        context->asp->problem =
            "at most " G_STRINGIFY(BIAS_MAX_QUOTAS) " types and predicates can be counted";
    else
        g_array_append_val(quotas, quota);
}

/* Reads what `#count{Counted : Goals}` counts into `quota`. */
static bool read_counted(const struct terms *terms, term_id aggregate, struct quota *quota)
{
    term_id inside = term_arguments(terms, aggregate)[0];
    if (!term_is(terms, inside, ":", 2))
        return false;
    term_id counted = term_arguments(terms, inside)[0];
    g_autoptr(GArray) goals = g_array_new(false, false, sizeof(term_id));
    term_conjuncts(terms, term_arguments(terms, inside)[1], goals);
    uint32_t subjects = 0;
    for (guint i = 0; i < goals->len; i++) {
        term_id goal = g_array_index(goals, term_id, i);
        const term_id *parts = term_arguments(terms, goal);
        if (term_is(terms, goal, "clause_var", 2) && parts[1] == counted)
            continue;
        subjects++;
        if (term_is(terms, goal, "var_type", 3) && parts[1] == counted &&
            term_at(terms, parts[2])->ground)
            quota->type = parts[2];
        else if (term_is(terms, goal, "body_literal", 4) && parts[3] == counted &&
                 is_kind(terms, parts[1], TERM_ATOM))
            quota->predicate = parts[1];
        else
            return false;
    }
    return subjects == 1 && is_kind(terms, counted, TERM_VARIABLE);
}

/* The counts for which `comparison` is false must form a range that starts at 0 or 1. */
static bool read_count(const struct terms *terms, term_id comparison, struct quota *quota)
{
    const term_id *sides = term_arguments(terms, comparison);
    bool mirrored = !term_is(terms, sides[0], "#count", 1), forbidden;
    if (!term_is(terms, sides[mirrored], "#count", 1) ||
        !is_kind(terms, sides[!mirrored], TERM_INTEGER) ||
        !read_counted(terms, sides[mirrored], quota))
        return false;
    int64_t bound = CLAMP(term_at(terms, sides[!mirrored])->integer, -1, BIAS_MAX_BODY + 1);
    uint64_t allowed = 0;
    for (int64_t count = 0; count <= BIAS_MAX_BODY; count++) {
        if (!asp_compares(terms, comparison, mirrored ? bound - count : count - bound, &forbidden))
            return false;
        allowed |= (uint64_t)!forbidden << count;
    }
    quota->least = !(allowed & 1);
    quota->most = quota->least + bits_in_word(allowed) - 1;
    uint64_t run = allowed >> quota->least;
    return allowed && (run & (run + 1)) == 0;
}

static bool read_absence(struct context *context, term_id absent)
{
    const struct terms *terms = context->asp->terms;
    const term_id *parts = term_arguments(terms, absent);
    if (term_is(terms, absent, "body_var", 2) && is_kind(terms, parts[1], TERM_INTEGER) &&
        (uint64_t)term_at(terms, parts[1])->integer < context->bias->head.arity) {
        context->bias->required_head_vars |= 1u << term_at(terms, parts[1])->integer;
        return true;
    }
    if (!term_is(terms, absent, "body_literal", 4) || !is_kind(terms, parts[1], TERM_ATOM) ||
        !is_kind(terms, parts[3], TERM_VARIABLE))
        return false;
    add_quota(context, (struct quota){.predicate = parts[1], .least = 1, .most = BIAS_MAX_BODY});
    return true;
}

static void apply_demand(const struct asp_bindings *bindings, void *data)
{
    struct context *context = data;
    const struct terms *terms = context->asp->terms;
    term_id goal = asp_substitute(context->asp, context->subject, bindings);
    struct quota quota = {0};
    if (term_arity(terms, goal) == 2 && read_count(terms, goal, &quota))
        add_quota(context, quota);
    else if (!term_is(terms, goal, "not", 1) ||
             !read_absence(context, term_arguments(terms, goal)[0]))
        context->asp->problem = unsupported;
}

static bool holds(const struct terms *terms, term_id term, term_id part)
{
    for (uint32_t i = 0; term != part && i < term_arity(terms, term); i++)
        if (holds(terms, term_arguments(terms, term)[i], part))
            return true;
    return term == part;
}

/* Whether each generator predicate in `term` is about a rule that `conditions` range over with
 * clause/1 and nothing else, or about the only rule there is. */
static bool covers_every_rule(const struct context *context, term_id term, const GArray *conditions)
{
    struct terms *terms = context->asp->terms;
    uint32_t arity = term_arity(terms, term);
    if (arity == 0 || !constraint_reserved(terms, term_name(terms, term))) {
        for (uint32_t i = 0; i < arity; i++)
            if (!covers_every_rule(context, term_arguments(terms, term)[i], conditions))
                return false;
        return true;
    }
    term_id rule = term_arguments(terms, term)[0], range = make(terms, "clause", 1, &rule);
    if (numbered_clauses(context->bias) == 1)
        return is_kind(terms, rule, TERM_VARIABLE) || rule == term_integer(terms, 0);
    bool ranged = false;
    for (guint i = 0; i < conditions->len; i++) {
        term_id condition = g_array_index(conditions, term_id, i);
        if (condition != range && holds(terms, condition, rule))
            return false;
        ranged |= condition == range;
    }
    return ranged && is_kind(terms, rule, TERM_VARIABLE);
}

bool constraint_speaks_of_rule(const struct terms *terms, term_id goal)
{
    const term_id *parts = term_arguments(terms, goal);
    bool holds_now;
    if (term_is(terms, goal, "not", 1))
        return constraint_speaks_of_rule(terms, parts[0]) ||
               term_is(terms, parts[0], "clause", 1) ||
               asp_compares(terms, parts[0], 0, &holds_now);
    if (asp_compares(terms, goal, 0, &holds_now))
        return constraint_speaks_of_rule(terms, parts[0]) ||
               constraint_speaks_of_rule(terms, parts[1]);
    if (term_is(terms, goal, "clause", 1))
        return !is_kind(terms, parts[0], TERM_VARIABLE);
    const struct term *name = term_at(terms, term_name(terms, goal));
    return parts && !term_is(terms, goal, "vars", 2) &&
           (constraint_reserved(terms, term_name(terms, goal)) ||
            (name->text[0] && strchr("#{:;", name->text[0])));
}

void constraint_apply(struct asp *asp, struct bias *bias, term_id head, const GArray *goals)
{
    struct terms *terms = asp->terms;
    struct context context = {.asp = asp, .bias = bias, .subject = head};
    g_autoptr(GArray) conditions = g_array_new(false, false, sizeof(term_id));
    uint32_t subjects = head != TERM_NONE;
    for (guint i = 0; i < goals->len; i++) {
        term_id goal = g_array_index(goals, term_id, i);
        if (constraint_speaks_of_rule(terms, goal) || constraint_reserved(terms, goal)) {
            context.subject = goal;
            subjects++;
        } else {
            g_array_append_val(conditions, goal);
        }
    }
    for (uint32_t clause = 0; clause < numbered_clauses(bias); clause++)
        asp_add(asp, make(terms, "clause", 1, (term_id[]){term_integer(terms, clause)}), 0);

    const term_id *parts = term_arguments(terms, context.subject);
    term_id any_rule = term_variable(terms, ASP_MAX_VARIABLES - 1),
            any_arity = term_variable(terms, ASP_MAX_VARIABLES - 2);
    if (subjects == 1 && term_is(terms, head, "bad_body", 2))
        apply_ban(&context, (term_id[]){any_rule, parts[0], any_arity, parts[1]}, conditions);
    else if (subjects == 1 && term_is(terms, head, "bad_body", 3))
        apply_ban(&context, (term_id[]){any_rule, parts[0], parts[1], parts[2]}, conditions);
    else if (subjects == 1 && !head && term_is(terms, context.subject, "body_literal", 4))
        apply_ban(&context, parts, conditions);
    else if (subjects == 1 && !head && covers_every_rule(&context, context.subject, conditions))
        asp_solve(asp, conditions, apply_demand, &context);
    else
        asp->problem = unsupported;
}
