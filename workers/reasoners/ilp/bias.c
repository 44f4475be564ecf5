/* Grounds the facts and rules of a bias file and reads the declarations off the result. */
#include "workers/reasoners/ilp/bias.h"

#include "workers/reasoners/ilp/constraint.h"

struct bias_statement {
    term_id head;  /* TERM_NONE for a constraint */
    GArray *goals; /* term_id */
    size_t offset;
};

struct loader {
    struct terms *terms;
    struct reader *reader;
    struct bias *bias;
    struct asp asp;
    GArray *statements; /* struct bias_statement */
    GHashTable *used;   /* the names that occur in some body */
    const struct bias_statement *current;
    bool changed;
};

static const struct {
    const char *name;
    uint32_t arity;
} directives[] = {{"head_pred", 2},        {"body_pred", 2},       {"type", 2},
                  {"direction", 2},        {"max_vars", 1},        {"max_body", 1},
                  {"max_clauses", 1},      {"enable_pi", 0},       {"non_datalog", 0},
                  {"enable_recursion", 0}, {"allow_singletons", 0}};

static void clear_statement(void *data)
{
    g_array_unref(((struct bias_statement *)data)->goals);
}

bool bias_refuse(const struct bias *bias, size_t offset, const char *cause, GError **error)
{
    return reader_error(bias->reader, offset, error, "cannot honour this statement: %s", cause);
}

static term_id positive_name(const struct terms *terms, term_id goal)
{
    return term_name(terms, term_is(terms, goal, "not", 1) ? term_arguments(terms, goal)[0] : goal);
}

static void note_names(struct loader *loader, term_id term)
{
    g_hash_table_add(loader->used, GUINT_TO_POINTER(term_name(loader->terms, term)));
    for (uint32_t i = 0; i < term_arity(loader->terms, term); i++)
        note_names(loader, term_arguments(loader->terms, term)[i]);
}

static bool has_pool(const struct terms *terms, term_id term)
{
    for (uint32_t i = 0; i < term_arity(terms, term); i++)
        if (has_pool(terms, term_arguments(terms, term)[i]))
            return true;
    return term_is(terms, term, ";", 2) || term_name(terms, term) == TERM_CONS;
}

static bool read_statements(struct loader *loader, GError **error)
{
    struct terms *terms = loader->terms;
    g_autoptr(GError) cause = NULL;
    struct statement read;
    while (reader_next(loader->reader, &read, &cause)) {
        term_id whole =
            read.arity ? term_compound(terms, read.name, read.arity, read.arguments) : read.name;
        if (read.variable_count > ASP_MAX_VARIABLES - 2)
            return bias_refuse(loader->bias, read.offset, "it has too many variables", error);
        if (term_is(terms, whole, "#defined", 1))
            continue; /* only silences a warning of clingo's */
        struct bias_statement statement = {whole, g_array_new(false, false, sizeof(term_id)),
                                           read.offset};
        if (term_is(terms, read.name, ":-", 0) && read.arity > 0) {
            statement.head = read.arity == 2 ? read.arguments[0] : TERM_NONE;
            note_names(loader, read.arguments[read.arity - 1]);
            if (!has_pool(terms, whole))
                term_conjuncts(terms, read.arguments[read.arity - 1], statement.goals);
        }
        g_array_append_val(loader->statements, statement);
        if (has_pool(terms, whole))
            return bias_refuse(loader->bias, read.offset, "semicolons and lists are not supported",
                               error);
    }
    return !cause || error_input(error, "%s", cause->message);
}

static bool restricts_rules(const struct loader *loader, const struct bias_statement *statement)
{
    return !statement->head ||
           term_is(loader->terms, term_name(loader->terms, statement->head), "bad_body", 0);
}

/* A statement that defines something must define a directive or something that is used, and only
 * from other such things. */
static bool check_definition(const struct loader *loader, const struct bias_statement *statement,
                             GError **error)
{
    const struct terms *terms = loader->terms;
    term_id name = term_name(terms, statement->head);
    if (term_at(terms, name)->kind != TERM_ATOM ||
        !g_ascii_islower(term_at(terms, name)->text[0]) || constraint_reserved(terms, name))
        return bias_refuse(loader->bias, statement->offset, "its head is not a plain declaration",
                           error);
    for (guint i = 0; i < statement->goals->len; i++) {
        term_id goal = g_array_index(statement->goals, term_id, i);
        if (constraint_speaks_of_rule(terms, goal) ||
            constraint_reserved(terms, positive_name(terms, goal)))
            return bias_refuse(loader->bias, statement->offset,
                               "only a constraint or bad_body may speak of the rule being built",
                               error);
    }
    const char *names[G_N_ELEMENTS(directives) + 1] = {NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(directives); i++) {
        names[i] = directives[i].name;
        if (term_is(terms, name, names[i], 0))
            return term_arity(terms, statement->head) == directives[i].arity ||
                   reader_error(loader->reader, statement->offset, error, "%s takes %u arguments",
                                names[i], directives[i].arity);
    }
    if (g_hash_table_contains(loader->used, GUINT_TO_POINTER(name)))
        return true;
    g_autoptr(GError) unknown = NULL;
    error_unknown(&unknown, "declaration", term_at(terms, name)->text, names);
    return reader_error(loader->reader, statement->offset, error, "%s", unknown->message);
}

static void derive(const struct asp_bindings *bindings, void *data)
{
    struct loader *loader = data;
    term_id atom = asp_substitute(&loader->asp, loader->current->head, bindings);
    if (term_at(loader->terms, atom)->ground)
        loader->changed |= asp_add(&loader->asp, atom, loader->current->offset);
    else
        loader->asp.problem = "its head has a variable that nothing binds";
}

/* Facts come first, so negation of what only facts define is sound. */
static bool negates_derived(const struct loader *loader, const struct bias_statement *statement,
                            GHashTable *derived)
{
    for (guint i = 0; i < statement->goals->len; i++) {
        term_id goal = g_array_index(statement->goals, term_id, i);
        if (term_is(loader->terms, goal, "not", 1) &&
            g_hash_table_contains(derived, GUINT_TO_POINTER(positive_name(loader->terms, goal))))
            return true;
    }
    return false;
}

static bool ground_definitions(struct loader *loader, GError **error)
{
    const struct bias_statement *statements = (void *)loader->statements->data;
    g_autoptr(GHashTable) derived = g_hash_table_new(NULL, NULL);
    for (uint32_t round = 0; round < 2 || loader->changed; round++) {
        loader->changed = false;
        for (guint i = 0; i < loader->statements->len; i++) {
            const struct bias_statement *statement = loader->current = &statements[i];
            if (restricts_rules(loader, statement))
                continue;
            bool fact = statement->goals->len == 0;
            if (round == 0 && !check_definition(loader, statement, error))
                return false;
            if (round == 0 && !fact)
                g_hash_table_add(derived,
                                 GUINT_TO_POINTER(term_name(loader->terms, statement->head)));
            if (round == 1 && negates_derived(loader, statement, derived))
                loader->asp.problem = "it negates something that a rule derives";
            if (fact == (round == 0))
                asp_solve(&loader->asp, statement->goals, derive, loader);
            if (loader->asp.problem)
                return bias_refuse(loader->bias, statement->offset, loader->asp.problem, error);
        }
    }
    return true;
}

static GArray *atoms_named(struct loader *loader, const char *name)
{
    return asp_atoms(&loader->asp, term_atom(loader->terms, name));
}

static bool read_number(const struct loader *loader, const struct asp_atom *atom, uint32_t argument,
                        uint32_t most, uint32_t *value, GError **error)
{
    const struct term *number =
        term_at(loader->terms, term_arguments(loader->terms, atom->term)[argument]);
    if (number->kind != TERM_INTEGER || number->integer < 1 || number->integer > most)
        return reader_error(loader->reader, atom->offset, error,
                            "expected a whole number from 1 to %u", most);
    *value = (uint32_t)number->integer;
    return true;
}

static void note_source(struct bias *bias, enum bias_topic topic, size_t offset)
{
    if (!bias->sources[topic].stated)
        bias->sources[topic] = (struct bias_source){true, true, offset};
}

/* Returns whether the file has such an atom. */
static bool note_atom(struct loader *loader, const char *name, enum bias_topic topic)
{
    const GArray *atoms = atoms_named(loader, name);
    if (atoms->len > 0)
        note_source(loader->bias, topic, g_array_index(atoms, struct asp_atom, 0).offset);
    return atoms->len > 0;
}

static bool read_bound(struct loader *loader, const char *name, enum bias_topic topic,
                       uint32_t override, uint32_t most, uint32_t *value, GError **error)
{
    const GArray *atoms = atoms_named(loader, name);
    const struct asp_atom *given = (void *)atoms->data;
    if (override) {
        *value = override;
        loader->bias->sources[topic].stated = true;
        return true;
    }
    if (atoms->len > 1)
        return reader_error(loader->reader, given[1].offset, error, "%s is given twice", name);
    return !note_atom(loader, name, topic) || read_number(loader, given, 0, most, value, error);
}

/* Finds the tuple that `directive` gives for the predicate declared at `offset`. A predicate with
 * one argument may have it bare. */
static bool read_tuple(struct loader *loader, const char *directive,
                       const struct declaration *declared, struct asp_atom *found, term_id *tuple,
                       GError **error)
{
    const struct terms *terms = loader->terms;
    const GArray *atoms = atoms_named(loader, directive);
    const char *name = term_at(terms, declared->name)->text;
    uint32_t matches = 0;
    for (guint i = 0; i < atoms->len; i++) {
        const struct asp_atom *atom = &g_array_index(atoms, struct asp_atom, i);
        const term_id *parts = term_arguments(terms, atom->term);
        if (parts[0] != declared->name)
            continue;
        bool bare = !term_is(terms, term_name(terms, parts[1]), "", 0);
        if (!matches)
            found->offset = atom->offset;
        if ((bare ? 1 : term_arity(terms, parts[1])) != declared->arity)
            continue;
        if (matches++)
            return reader_error(loader->reader, atom->offset, error, "%s/%u has a second %s", name,
                                declared->arity, directive);
        memcpy(tuple, bare ? parts + 1 : term_arguments(terms, parts[1]),
               declared->arity * sizeof *tuple);
    }
    return matches || reader_error(loader->reader, found->offset, error,
                                   "%s/%u needs a %s with %u items, since others have one", name,
                                   declared->arity, directive, declared->arity);
}

static bool read_declaration(struct loader *loader, struct asp_atom atom,
                             struct declaration *declared, GError **error)
{
    const struct terms *terms = loader->terms;
    *declared = (struct declaration){.name = term_arguments(terms, atom.term)[0]};
    if (term_at(terms, declared->name)->kind != TERM_ATOM)
        return reader_error(loader->reader, atom.offset, error, "expected a predicate's name");
    if (!read_number(loader, &atom, 1, BIAS_MAX_ARITY, &declared->arity, error))
        return false;
    if (loader->bias->typed &&
        !read_tuple(loader, "type", declared, &(struct asp_atom){.offset = atom.offset},
                    declared->types, error))
        return false;
    if (!loader->bias->directed)
        return true;
    term_id directions[BIAS_MAX_ARITY] = {0};
    if (!read_tuple(loader, "direction", declared, &atom, directions, error))
        return false;
    declared->direction_offset = atom.offset;
    for (uint32_t i = 0; i < declared->arity; i++) {
        if (term_is(terms, directions[i], "in", 0))
            declared->inputs |= 1u << i;
        else if (!term_is(terms, directions[i], "out", 0))
            return reader_error(loader->reader, atom.offset, error, "a direction is in or out");
    }
    return true;
}

static bool read_declarations(struct loader *loader, GError **error)
{
    struct bias *bias = loader->bias;
    const GArray *heads = atoms_named(loader, "head_pred"),
                 *body = atoms_named(loader, "body_pred");
    const struct asp_atom *head = (void *)heads->data;
    if (heads->len != 1)
        return reader_error(loader->reader, heads->len ? head[1].offset : 0, error,
                            "there must be exactly one head_pred(Name,Arity)");
    bias->typed = atoms_named(loader, "type")->len > 0;
    bias->directed = atoms_named(loader, "direction")->len > 0;
    bias->recursion = note_atom(loader, "enable_recursion", BIAS_SAYS_RECURSION);
    bias->invention = note_atom(loader, "enable_pi", BIAS_SAYS_INVENTION);
    bias->non_datalog = atoms_named(loader, "non_datalog")->len > 0;
    if (!read_declaration(loader, *head, &bias->head, error))
        return false;
    if (bias->head.arity > bias->max_vars)
        return reader_error(loader->reader, head->offset, error,
                            "the head alone needs more variables than max_vars, which is %u",
                            bias->max_vars);
    if (body->len > BIAS_MAX_PREDICATES)
        return reader_error(loader->reader,
                            g_array_index(body, struct asp_atom, body->len - 1).offset, error,
                            "there may be at most %d body_pred", BIAS_MAX_PREDICATES);
    for (guint i = 0; i < body->len; i++) {
        struct declaration declared;
        struct asp_atom atom = g_array_index(body, struct asp_atom, i);
        if (!read_declaration(loader, atom, &declared, error))
            return false;
        if (declared.name != bias->head.name || declared.arity != bias->head.arity) {
            g_array_append_val(bias->body, declared);
        } else {
            bias->recursion = true;
            note_source(bias, BIAS_SAYS_RECURSION, atom.offset);
        }
    }
    return true;
}

static bool asks_only_for_one_example(const struct bias *bias)
{
    for (guint i = 0; i < bias->quotas->len; i++) {
        const struct quota *quota = &g_array_index(bias->quotas, struct quota, i);
        if (!quota->type || quota->type != bias->head.types[0] || quota->most == 0)
            return false;
    }
    return g_hash_table_size(bias->bans) == 0 && bias->required_head_vars == 0;
}

static bool apply_constraints(struct loader *loader, GError **error)
{
    for (guint i = 0; i < loader->statements->len; i++) {
        const struct bias_statement *statement =
            &g_array_index(loader->statements, struct bias_statement, i);
        if (!restricts_rules(loader, statement))
            continue;
        constraint_apply(&loader->asp, loader->bias, statement->head, statement->goals);
        if (loader->asp.problem)
            return bias_refuse(loader->bias, statement->offset, loader->asp.problem, error);
        note_source(loader->bias,
                    asks_only_for_one_example(loader->bias) ? BIAS_SAYS_ONE_EXAMPLE
                                                            : BIAS_SAYS_CONSTRAINT,
                    statement->offset);
    }
    return true;
}

struct bias *bias_read(struct terms *terms, struct reader *reader, struct bias_overrides overrides,
                       GError **error)
{
    struct bias *bias = g_new(struct bias, 1);
    *bias = (struct bias){.reader = reader,
                          .body = g_array_new(false, false, sizeof(struct declaration)),
                          .max_vars = 6,
                          .max_body = 10,
                          .max_clauses = 2,
                          .quotas = g_array_new(false, false, sizeof(struct quota)),
                          .bans = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL)};
    g_autoptr(GArray) statements = g_array_new(false, false, sizeof(struct bias_statement));
    g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
    g_array_set_clear_func(statements, clear_statement);
    struct loader loader = {terms, reader, bias, asp_start(terms), statements, used, NULL, false};
    bool read = read_statements(&loader, error) && ground_definitions(&loader, error) &&
                read_bound(&loader, "max_vars", BIAS_SAYS_MAX_VARS, overrides.max_vars,
                           BIAS_MAX_VARS, &bias->max_vars, error) &&
                read_bound(&loader, "max_body", BIAS_SAYS_MAX_BODY, overrides.max_body,
                           BIAS_MAX_BODY, &bias->max_body, error) &&
                read_bound(&loader, "max_clauses", BIAS_SAYS_MAX_CLAUSES, overrides.max_clauses,
                           BIAS_MAX_CLAUSES, &bias->max_clauses, error) &&
                read_declarations(&loader, error) && apply_constraints(&loader, error);
    asp_finish(&loader.asp);
    if (!read)
        g_clear_pointer(&bias, bias_destroy);
    return bias;
}

void bias_destroy(struct bias *bias)
{
    if (!bias)
        return;
    g_array_unref(bias->body);
    g_array_unref(bias->quotas);
    g_hash_table_unref(bias->bans);
    g_free(bias);
}
