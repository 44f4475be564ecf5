#include "workers/reasoners/ilp/refine.h"

#include <string.h>

/* One rule of a program, while literals for it are being enumerated. */
struct growth {
    const struct language *language;
    const struct program *program;
    struct review review;
    GArray *literals;
    const struct symbol *head, *symbol;
    term_id types[BIAS_MAX_VARS];
    uint32_t variable_count, length;
    uint32_t in_body; /* variables */
    struct usage usage, allowance;
    struct literal literal;
};

static void survey(struct growth *growth, uint32_t clause)
{
    const struct language *language = growth->language;
    growth->head = language_symbol(language, growth->program->clauses[clause].head);
    growth->literal.clause = (uint8_t)clause;
    memcpy(growth->types, growth->head->types, sizeof growth->head->types);
    uint32_t known = (1u << growth->head->arity) - 1;
    for (uint32_t i = 0; i < growth->program->literal_count; i++) {
        const struct literal *literal = &growth->program->literals[i];
        if (literal->clause != clause)
            continue;
        const struct symbol *symbol = language_symbol(language, literal->symbol);
        language_use(language, symbol, literal_positions(literal, ~known), &growth->usage);
        for (uint32_t j = 0; j < literal->arity; j++)
            growth->types[literal->variables[j]] = symbol->types[j];
        growth->in_body |= literal->variable_set;
        known |= growth->in_body;
        growth->length++;
    }
    growth->variable_count = bits_in_word(known);
}

/* Whether the literal pays the debt or, with none to pay, attaches where literals may. */
static bool is_wanted(const struct growth *growth)
{
    const struct literal *literal = &growth->literal;
    uint32_t variables = literal->variable_set, owed = growth->review.variables;
    uint32_t in_head = (1u << growth->head->arity) - 1;
    uint32_t given = language_given(growth->language, growth->head);
    switch (growth->review.debt) {
    case DEBT_CALL:
        return true;
    case DEBT_INPUT:
        return literal_variables(literal, ~growth->symbol->inputs) & owed;
    case DEBT_TWINS:
        return (variables & owed) == owed;

    case DEBT_LINK:
        return variables & owed;
    default:
        break;
    }
    if (program_is_component(growth->language, growth->program))
        return variables & (growth->length ? growth->in_body & ~given : in_head);
    if (literal_variables(literal, growth->symbol->inputs) & ~(given | growth->in_body))
        return false;
    /* With directions a value may have to be made, as by zero/1, before it can be linked. */
    return variables & (in_head | growth->in_body) ||
           (growth->language->bias->directed && !growth->symbol->inputs);
}

static bool repeats_head(const struct growth *growth)
{
    uint32_t given = language_given(growth->language, growth->head);
    for (uint32_t i = 0; i < growth->head->arity; i++)
        if (given >> i & 1 && growth->literal.variables[i] != i)
            return false;
    return true;
}

static bool is_present(const struct growth *growth)
{
    const struct literal *literal = &growth->literal;
    for (uint32_t i = 0; i < growth->program->literal_count; i++) {
        const struct literal *other = &growth->program->literals[i];
        if (other->symbol == literal->symbol && other->clause == literal->clause &&
            (growth->symbol->symmetric
                 ? other->variable_set == literal->variable_set
                 : memcmp(other->variables, literal->variables, literal->arity) == 0))
            return true;
    }
    return false;
}

static void offer(struct growth *growth)
{
    const struct literal *literal = &growth->literal;
    if (!is_wanted(growth) || is_present(growth) ||
        (growth->symbol == growth->head && repeats_head(growth)) ||
        language_banned(growth->language, growth->symbol, literal->variables) >> literal->clause &
            1)
        return;
    struct usage usage = growth->usage;
    language_use(growth->language, growth->symbol,
                 literal_positions(literal, UINT32_MAX << growth->variable_count), &usage);
    if (usage_within(&usage, &growth->allowance))
        g_array_append_vals(growth->literals, literal, 1);
}

/* Gives the arguments from `position` on an unused variable of the right type, or a new one. */
static void fill(struct growth *growth, uint32_t position, uint32_t used, uint32_t fresh)
{
    if (position == growth->symbol->arity) {
        growth->literal.variable_set =
            (uint16_t)(used | ((1u << fresh) - (1u << growth->variable_count)));
        offer(growth);
        return;
    }
    for (uint32_t variable = 0; variable < growth->variable_count; variable++) {
        if (used >> variable & 1 || growth->types[variable] != growth->symbol->types[position])
            continue;
        growth->literal.variables[position] = (uint8_t)variable;
        fill(growth, position + 1, used | 1u << variable, fresh);
    }
    if (fresh < growth->language->bias->max_vars) {
        growth->literal.variables[position] = (uint8_t)fresh;
        fill(growth, position + 1, used, fresh + 1);
    }
}

static void add_calls(struct growth *growth, uint32_t symbol)
{
    growth->symbol = language_symbol(growth->language, symbol);
    growth->literal.symbol = (uint16_t)symbol;
    growth->literal.symmetric = growth->symbol->symmetric;
    growth->literal.arity = (uint8_t)growth->symbol->arity;
    fill(growth, 0, 0, growth->variable_count);
}

static void refine_clause(struct growth growth, uint32_t clause)
{
    const struct program *program = growth.program;
    survey(&growth, clause);
    if (growth.length == growth.language->bias->max_body ||
        !language_allowance(growth.language, growth.head, &growth.allowance))
        return;
    if (growth.review.debt == DEBT_CALL) {
        add_calls(&growth, growth.review.symbol);
        return;
    }
    for (uint32_t symbol = 1; symbol < growth.language->first_invented; symbol++)
        add_calls(&growth, symbol);
    if (program_awaits_recursion(program, clause))
        add_calls(&growth, program->clauses[clause].head);
    for (uint32_t later = clause + 1; later < program->clause_count; later++)
        if (program->clauses[later].head != program->clauses[later - 1].head)
            add_calls(&growth, program->clauses[later].head);
}

void refine_program(const struct language *language, const struct program *program, uint32_t lax,
                    GArray *literals)
{
    if (program->literal_count == PROGRAM_MAX_LITERALS)
        return;
    struct growth growth = {.language = language,
                            .program = program,
                            .review = program_review(language, program, lax),
                            .literals = literals};
    uint32_t first = 0, end = program->clause_count;
    if (growth.review.debt == DEBT_CALL && !program->clauses[growth.review.clause].recursive) {
        end = growth.review.clause;
    } else if (growth.review.debt) {
        first = growth.review.clause;
        end = first + 1;
    }
    for (uint32_t clause = first; clause < end; clause++)
        refine_clause(growth, clause);
}

/* The rules of one head stand together, the recursive ones last; inv<k> follows inv<k-1>. */
static void extend_outline(const struct language *language, const struct program *outline,
                           GArray *outlines)
{
    struct program longer = *outline;
    uint32_t last = longer.clause_count++ - 1;
    longer.clauses[last + 1] = outline->clauses[last];
    if (!outline->clauses[last].recursive)
        g_array_append_val(outlines, longer);
    longer.clauses[last + 1].recursive = true;
    if (language->bias->recursion)
        g_array_append_val(outlines, longer);
    longer.clauses[last + 1].recursive = false;
    uint32_t next = language_symbol(language, outline->clauses[last].head)->invention + 1;
    for (uint32_t head = language->first_invented; head < language->symbols->len; head++) {
        longer.clauses[last + 1].head = (uint16_t)head;
        if (language_symbol(language, head)->invention == next)
            g_array_append_val(outlines, longer);
    }
}

GArray *refine_outlines(const struct language *language, uint32_t most, bool *abridged)
{
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(struct program));
    GArray *outlines = g_array_new(false, false, sizeof(struct program));
    g_array_append_vals(all, &(struct program){.clause_count = 1}, 1);
    for (guint i = 0; i < all->len; i++) {
        struct program outline = g_array_index(all, struct program, i);
        uint32_t last = outline.clause_count - 1u;
        if (outline.clauses[last].recursive || outline.clauses[last].head != LANGUAGE_TARGET)
            g_array_append_val(outlines, outline);
        if (outline.clause_count == language->bias->max_clauses)
            continue;
        if (all->len < most)
            extend_outline(language, &outline, all);
        else
            *abridged = true;
    }
    return outlines;
}
