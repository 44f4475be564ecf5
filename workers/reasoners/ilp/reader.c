/* An operator-precedence parser, with a short cut for the plain facts that fill most files. */
#include "workers/reasoners/ilp/reader.h"

#include <string.h>

#include "base/file.h"

#define PLAIN_ARITY 16 /* longer or deeper facts take the general path */
#define PLAIN_DEPTH 4
#define CLAUSE_PRIORITY 1200
#define ARGUMENT_PRIORITY 999

/* Each fixity is the priority of the operator, or 0, and the highest that its operands may have. */
struct operation {
    int prefix, operand;
    int infix, left, right;
};

struct reader {
    struct lexer lexer;
    struct token token; /* the next one, not yet consumed */
    char *path, *owned_text;
    const char *text;
    GHashTable *operations; /* atom -> struct operation */
    GHashTable *variables;  /* name -> term, within a clause */
    uint32_t variable_count;
    GArray *stack; /* arguments and list items under construction */
    term_id plain[PLAIN_ARITY];
    term_id comma;
    int depth;
};

struct operator_group {
    int priority;
    const char *type, *names;
};

static const struct operator_group prolog_operators[] = {
    {1200, "xfx", ":- --> =>"},
    {1200, "fx", ":- ?-"},
    {1150, "fx",
     "dynamic discontiguous initialization meta_predicate module_transparent multifile public "
     "volatile thread_local table"},
    {1100, "xfy", "; |"},
    {1050, "xfy", "-> *->"},
    {1000, "xfy", ","},
    {990, "xfx", ":="},
    {900, "fy", "\\+"},
    {700, "xfx", "< = =.. =@= \\=@= =:= =< == =\\= > >= @< @=< @> @>= \\= \\== as is >:< :< ::"},
    {200, "xfy", ": ^"},
    {500, "yfx", "+ - /\\ \\/ xor"},
    {400, "yfx", "* / // mod rdiv << >> rem div"},
    {200, "xfx", "**"},
    {200, "fy", "- + \\"},
    {0},
};

static const struct operator_group asp_operators[] = {
    {1200, "xfx", ":-"},
    {1200, "fx", ":-"},
    {1150, "fx", "#show #defined #const #include"},
    {1100, "xfy", ";"},
    {1050, "xfy", ":"},
    {1000, "xfy", ","},
    {900, "fy", "not"},
    {600, "xfx", ".."},
    {700, "yfx", "= == != < <= > >="},
    {500, "yfx", "+ -"},
    {400, "yfx", "* /"},
    {200, "fy", "-"},
    {0},
};

static void define_operators(struct reader *reader, const struct operator_group *group)
{
    for (; group->priority; group++) {
        g_auto(GStrv) names = g_strsplit(group->names, " ", 0);
        for (char **name = names; *name; name++) {
            void *key = GUINT_TO_POINTER(term_atom(reader->lexer.terms, *name));
            struct operation *operation = g_hash_table_lookup(reader->operations, key);
            if (!operation)
                g_hash_table_insert(reader->operations, key,
                                    operation = g_new0(struct operation, 1));
            if (group->type[0] == 'f') {
                operation->prefix = group->priority;
                operation->operand = group->priority - (group->type[1] == 'x');
            } else {
                operation->infix = group->priority;
                operation->left = group->priority - (group->type[0] == 'x');
                operation->right = group->priority - (group->type[2] == 'x');
            }
        }
    }
}

struct reader *reader_create(struct terms *terms, enum dialect dialect, const char *path,
                             const char *text, size_t size, GError **error)
{
    struct reader *reader = g_new0(struct reader, 1);
    reader->lexer = (struct lexer){terms, dialect, text, text + size, NULL};
    reader->path = g_strdup(path);
    reader->text = text;
    reader->operations = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    reader->variables = g_hash_table_new(NULL, NULL);
    reader->stack = g_array_new(false, false, sizeof(term_id));
    reader->comma = term_atom(terms, ",");
    define_operators(reader, dialect == DIALECT_ASP ? asp_operators : prolog_operators);

    const char *invalid;
    if (!g_utf8_validate_len(text, size, &invalid)) {
        reader_error(reader, (size_t)(invalid - text), error,
                     "this is not UTF-8 text; save the file as UTF-8");
        reader_destroy(reader);
        return NULL;
    }
    reader->lexer.next += file_mark_size(text);
    if (dialect == DIALECT_PROLOG && *reader->lexer.next == '#') /* as in a script */
        reader->lexer.next += strcspn(reader->lexer.next, "\r\n");
    return reader;
}

struct reader *reader_open(struct terms *terms, enum dialect dialect, const char *path,
                           GError **error)
{
    size_t size;
    g_autofree char *text = file_read(path, READER_MAX_BYTES, &size, error);
    struct reader *reader = text ? reader_create(terms, dialect, path, text, size, error) : NULL;
    if (reader)
        reader->owned_text = g_steal_pointer(&text);
    return reader;
}

void reader_destroy(struct reader *reader)
{
    if (!reader)
        return;
    g_hash_table_unref(reader->operations);
    g_hash_table_unref(reader->variables);
    g_array_unref(reader->stack);
    g_free(reader->owned_text);
    g_free(reader->path);
    g_free(reader);
}

bool reader_error(const struct reader *reader, size_t offset, GError **error, const char *format,
                  ...)
{
    size_t line = 1;
    for (const char *at = reader->text; at < reader->text + offset; at++)
        line += at[0] == '\n' || (at[0] == '\r' && at[1] != '\n');
    va_list values;
    va_start(values, format);
    g_autofree char *cause = g_strdup_vprintf(format, values);
    va_end(values);
    return error_input(error, "%s:%zu: %s", reader->path, line, cause);
}

/* The short cut: names, small natural numbers and compounds of them. Each function returns the
 * text after what it read, or NULL if it met anything else. */

static const char *plain_arguments(struct terms *terms, const char *at, term_id *arguments,
                                   uint32_t *arity, int depth);

static inline const char *plain_name(struct terms *terms, const char *start, term_id *name)
{
    if (!g_ascii_islower(*start))
        return NULL;
    const char *at = start;
    while (lexer_in_name(*++at))
        ;
    *name = term_from_text(terms, TERM_ATOM, start, (size_t)(at - start));
    return at;
}

static inline const char *plain_term(struct terms *terms, const char *at, term_id *term, int depth)
{
    if (g_ascii_isdigit(*at)) {
        int64_t value = 0;
        for (; g_ascii_isdigit(*at) && value < INT32_MAX; at++)
            value = value * 10 + (*at - '0');
        *term = term_integer(terms, value);
        return at;
    }
    at = plain_name(terms, at, term);
    if (!at || *at != '(')
        return at;
    term_id arguments[PLAIN_ARITY];
    uint32_t arity;
    at = depth < PLAIN_DEPTH ? plain_arguments(terms, at, arguments, &arity, depth + 1) : NULL;
    if (at)
        *term = term_compound(terms, *term, arity, arguments);
    return at;
}

static const char *plain_arguments(struct terms *terms, const char *at, term_id *arguments,
                                   uint32_t *arity, int depth)
{
    *arity = 0;
    do {
        while (*++at == ' ')
            ;
        at = plain_term(terms, at, &arguments[(*arity)++], depth);
    } while (at && *at == ',' && *arity < PLAIN_ARITY);
    return at && *at == ')' ? at + 1 : NULL;
}

static bool read_plain_fact(struct reader *reader, struct statement *statement)
{
    struct terms *terms = reader->lexer.terms;
    const char *at = plain_name(terms, reader->lexer.next, &statement->name);
    if (!at || *at != '(')
        return false;
    at = plain_arguments(terms, at, reader->plain, &statement->arity, 0);
    if (!at || at[0] != '.' || !g_ascii_isspace(at[1]))
        return false;
    statement->arguments = reader->plain;
    reader->lexer.next = at + 2;
    return true;
}

/* The general path. Each function returns TERM_NONE on failure, leaving the lexer's `problem` set
 * and the token at the offending place. */

static term_id parse(struct reader *reader, int most, bool in_arguments);

static void advance(struct reader *reader)
{
    reader->token = lexer_next(&reader->lexer);
}

static term_id fail(struct reader *reader, const char *problem)
{
    if (!reader->lexer.problem)
        reader->lexer.problem =
            reader->token.kind == TOKEN_END ? "the file ends inside a clause" : problem;
    return TERM_NONE;
}

static bool at_mark(const struct reader *reader, char mark)
{
    return reader->token.kind == TOKEN_MARK && *reader->token.start == mark;
}

static bool accept(struct reader *reader, char mark)
{
    if (!at_mark(reader, mark))
        return false;
    advance(reader);
    return true;
}

static term_id too_deep(struct reader *reader)
{
    return fail(reader, "terms may be nested at most " G_STRINGIFY(TERM_MAX_DEPTH) " deep");
}

static term_id build(struct reader *reader, term_id name, uint32_t arity, const term_id *arguments)
{
    term_id term = term_compound(reader->lexer.terms, name, arity, arguments);
    return term_at(reader->lexer.terms, term)->depth > TERM_MAX_DEPTH ? too_deep(reader) : term;
}

/* Pushes terms that are separated by commas. Sets *trailing if a comma follows the last. */
static bool push_items(struct reader *reader, bool *trailing)
{
    do {
        *trailing = reader->lexer.dialect == DIALECT_ASP && at_mark(reader, ')');
        if (*trailing)
            break;
        term_id item = parse(reader, CLAUSE_PRIORITY, true);
        if (!item)
            return false;
        g_array_append_val(reader->stack, item);
    } while (accept(reader, ','));
    return true;
}

/* After an opening parenthesis: the arguments of `name`, or without a name those of a tuple. */
static term_id parse_arguments(struct reader *reader, term_id name)
{
    guint base = reader->stack->len;
    bool trailing;
    if (!push_items(reader, &trailing))
        return TERM_NONE;
    uint32_t arity = reader->stack->len - base;
    if (arity == 0 || !accept(reader, ')'))
        return fail(reader, "expected a comma or a closing parenthesis");
    const term_id *items = &g_array_index(reader->stack, term_id, base);
    term_id term =
        !name && arity == 1 && !trailing
            ? items[0]
            : build(reader, name ? name : term_atom(reader->lexer.terms, ""), arity, items);
    g_array_set_size(reader->stack, base);
    return term;
}

static term_id parse_list(struct reader *reader)
{
    if (accept(reader, ']'))
        return TERM_NIL;
    guint base = reader->stack->len;
    bool trailing;
    if (!push_items(reader, &trailing))
        return TERM_NONE;
    term_id list = accept(reader, '|') ? parse(reader, CLAUSE_PRIORITY, true) : TERM_NIL;
    if (!list || !accept(reader, ']'))
        return fail(reader, "expected a comma or a closing bracket");
    for (guint i = reader->stack->len; list && i-- > base;)
        list = build(reader, TERM_CONS, 2,
                     (term_id[]){g_array_index(reader->stack, term_id, i), list});
    g_array_set_size(reader->stack, base);
    return list;
}

static term_id parse_braces(struct reader *reader, term_id name)
{
    if (accept(reader, '}'))
        return name;
    term_id inside = parse(reader, CLAUSE_PRIORITY, false);
    if (!inside || !accept(reader, '}'))
        return fail(reader, "expected a closing brace");
    return build(reader, name, 1, &inside);
}

static term_id parse_bracketed(struct reader *reader)
{
    if (accept(reader, '['))
        return parse_list(reader);
    if (accept(reader, '{'))
        return parse_braces(reader, term_atom(reader->lexer.terms, "{}"));
    if (!accept(reader, '('))
        return fail(reader, "expected a term");
    if (reader->lexer.dialect == DIALECT_ASP)
        return parse_arguments(reader, TERM_NONE);
    term_id inside = parse(reader, CLAUSE_PRIORITY, false);
    return inside && accept(reader, ')') ? inside : fail(reader, "expected a closing parenthesis");
}

static term_id name_variable(struct reader *reader, term_id name)
{
    term_id known =
        GPOINTER_TO_UINT(g_hash_table_lookup(reader->variables, GUINT_TO_POINTER(name)));
    if (known)
        return known;
    term_id variable = term_variable(reader->lexer.terms, reader->variable_count++);
    if (!term_is(reader->lexer.terms, name, "_", 0))
        g_hash_table_insert(reader->variables, GUINT_TO_POINTER(name), GUINT_TO_POINTER(variable));
    return variable;
}

static struct operation operation_of(const struct reader *reader, term_id name)
{
    const struct operation *found = g_hash_table_lookup(reader->operations, GUINT_TO_POINTER(name));
    return found ? *found : (struct operation){0};
}

/* Whether the next token can open the operand of a prefix operator. */
static bool at_operand(const struct reader *reader)
{
    if (reader->token.kind == TOKEN_NAME) {
        struct operation operation = operation_of(reader, reader->token.term);
        return !operation.infix || operation.prefix || *reader->lexer.next == '(';
    }
    return reader->token.kind == TOKEN_VALUE || reader->token.kind == TOKEN_VARIABLE ||
           at_mark(reader, '(') || at_mark(reader, '[') || at_mark(reader, '{');
}

static term_id parse_named(struct reader *reader, bool in_arguments, int *priority)
{
    term_id name = reader->token.term;
    bool aggregate = reader->lexer.dialect == DIALECT_ASP && *reader->token.start == '#';
    bool applied = *reader->lexer.next == '(';
    struct operation operation = operation_of(reader, name);
    advance(reader);
    /* clingo allows a space before the arguments. */
    applied |= reader->lexer.dialect == DIALECT_ASP && !operation.prefix;
    if (applied && accept(reader, '('))
        return parse_arguments(reader, name);
    if (aggregate && accept(reader, '{'))
        return parse_braces(reader, name);
    if (!operation.prefix || !at_operand(reader))
        return name;
    *priority = MIN(operation.prefix, in_arguments ? ARGUMENT_PRIORITY : CLAUSE_PRIORITY);
    term_id operand = parse(reader, operation.operand, in_arguments);
    return operand ? build(reader, name, 1, &operand) : TERM_NONE;
}

static term_id parse_primary(struct reader *reader, bool in_arguments, int *priority)
{
    const char *start = reader->token.start;
    if (reader->token.kind == TOKEN_NAME && start[0] == '-' && g_ascii_isdigit(start[1])) {
        reader->lexer.next = start;
        reader->token = lexer_number(&reader->lexer);
    }
    struct token token = reader->token;
    if (token.kind == TOKEN_NAME)
        return parse_named(reader, in_arguments, priority);
    if (token.kind != TOKEN_VALUE && token.kind != TOKEN_VARIABLE)
        return parse_bracketed(reader);
    advance(reader);
    return token.kind == TOKEN_VALUE ? token.term : name_variable(reader, token.term);
}

/* The next token as the name of an infix operator. Among arguments, marks only separate. */
static term_id infix_name(struct reader *reader, bool in_arguments)
{
    if (reader->token.kind == TOKEN_NAME)
        return reader->token.term;
    if (!in_arguments && at_mark(reader, '|'))
        return term_atom(reader->lexer.terms, "|");
    return !in_arguments && at_mark(reader, ',') ? reader->comma : TERM_NONE;
}

static term_id parse(struct reader *reader, int most, bool in_arguments)
{
    if (reader->depth > TERM_MAX_DEPTH)
        return too_deep(reader);
    reader->depth++;
    int priority = 0;
    term_id left = parse_primary(reader, in_arguments, &priority);
    while (left) {
        term_id name = infix_name(reader, in_arguments);
        struct operation operation = operation_of(reader, name);
        if (!operation.infix || operation.infix > most || priority > operation.left)
            break;
        advance(reader);
        term_id right = parse(reader, operation.right, in_arguments);
        left = right ? build(reader, name, 2, (term_id[]){left, right}) : TERM_NONE;
        priority = operation.infix;
    }
    reader->depth--;
    return left;
}

bool reader_next(struct reader *reader, struct statement *statement, GError **error)
{
    const struct terms *terms = reader->lexer.terms;
    lexer_skip_layout(&reader->lexer);
    *statement = (struct statement){.offset = (size_t)(reader->lexer.next - reader->text)};
    if (read_plain_fact(reader, statement))
        return true;

    g_hash_table_remove_all(reader->variables);
    reader->variable_count = 0;
    advance(reader);
    if (reader->token.kind == TOKEN_END)
        return false;
    term_id term = parse(reader, CLAUSE_PRIORITY, false);
    if (term && reader->token.kind != TOKEN_STOP)
        term = fail(reader, "expected an operator or a full stop");
    if (!term)
        return reader_error(reader, (size_t)(reader->token.start - reader->text), error,
                            "syntax error: %s", reader->lexer.problem);
    statement->name = term_name(terms, term);
    if (term_at(terms, statement->name)->kind != TERM_ATOM)
        return reader_error(reader, statement->offset, error, "a clause must start with a name");
    statement->arity = term_arity(terms, term);
    statement->arguments = term_arguments(terms, term);
    statement->variable_count = reader->variable_count;
    return true;
}
