#include "workers/reasoners/ilp/review.h"

struct body {
    const struct language *language;
    const struct symbol *head;
    const struct literal *literals[PROGRAM_MAX_LITERALS];
    uint32_t count;
    uint32_t variables, met;
};

static void collect_body(const struct language *language, const struct program *program,
                         uint32_t clause, struct body *body)
{
    body->language = language;
    body->head = language_symbol(language, program->clauses[clause].head);
    body->count = body->variables = body->met = 0;
    for (uint32_t i = 0; i < program->literal_count; i++) {
        const struct literal *literal = &program->literals[i];
        if (literal->clause != clause)
            continue;
        body->literals[body->count++] = literal;
        body->variables |= literal->variable_set;
        body->met |= language_symbol(language, literal->symbol)->meets;
    }
    body->met |= body->variables & ((1u << body->head->arity) - 1);
}

/* The inputs that no order of the body binds in time. */
static uint32_t unbound_inputs(const struct body *body)
{
    uint32_t bound = language_given(body->language, body->head), before, wanted;
    do {
        before = bound;
        wanted = 0;
        for (uint32_t i = 0; i < body->count; i++) {
            const struct literal *literal = body->literals[i];
            uint32_t inputs = language_symbol(body->language, literal->symbol)->inputs;
            uint32_t missing = literal_variables(literal, inputs) & ~bound;
            wanted |= missing;
            bound |= missing ? 0 : literal->variable_set;
        }
    } while (wanted && bound != before);
    return wanted;
}

static uint32_t unlinked_variables(const struct body *body)
{
    uint32_t linked = (1u << body->head->arity) - 1, before;
    do {
        before = linked;
        for (uint32_t i = 0; i < body->count; i++) {
            uint32_t variables = body->literals[i]->variable_set;
            linked |= variables & linked ? variables : 0;
        }
    } while (linked != before);
    return body->variables & ~linked;
}

/* Whether values for `columns` leave at most one row. Prolog is taken at its word so far; a search
 * that sees a predicate branch for the first time is repeated. */
static bool determines_row(const struct language *language, const struct symbol *symbol,
                           uint32_t columns)
{
    if (!symbol->relation || symbol->negated)
        return false;
    if (symbol->relation->prolog)
        return language->bias->directed && !symbol->relation->branches &&
               !(symbol->inputs & ~columns);
    return relation_index(symbol->relation, columns)->unique;
}

/* Whether the rule stays in the language when `kept` replaces `gone` everywhere. */
static bool can_merge(const struct body *body, uint8_t kept, uint8_t gone)
{
    if (gone < body->head->arity)
        return false;
    for (uint32_t i = 0; i < body->count; i++) {
        struct literal literal = *body->literals[i];
        if (!(literal.variable_set >> gone & 1))
            continue;
        if (literal.variable_set >> kept & 1)
            return false;
        for (uint32_t j = 0; j < BIAS_MAX_ARITY; j++)
            if (literal.variables[j] == gone)
                literal.variables[j] = kept;
        if (language_banned(body->language, language_symbol(body->language, literal.symbol),
                            literal.variables) >>
                literal.clause &
            1)
            return false;
    }
    return true;
}

static uint32_t twins_of(const struct body *body, const struct literal *a, const struct literal *b)
{
    uint32_t agreeing = 0;
    for (uint32_t i = 0; i < MIN(a->arity, BIAS_MAX_ARITY); i++)
        agreeing |= (uint32_t)(a->variables[i] == b->variables[i]) << i;
    if (!determines_row(body->language, language_symbol(body->language, a->symbol), agreeing))
        return 0;
    for (uint32_t i = 0; i < a->arity; i++) {
        uint8_t kept = MIN(a->variables[i], b->variables[i]);
        uint8_t gone = MAX(a->variables[i], b->variables[i]);
        /* A later literal could be banned for a head variable and not for its twin. */
        if (kept != gone && !(kept < body->head->arity && body->language->sensitive >> kept & 1) &&
            can_merge(body, kept, gone))
            return 1u << kept | 1u << gone;
    }
    return 0;
}

static uint32_t twin_variables(const struct body *body)
{
    for (uint32_t i = 0; i < body->count; i++) {
        for (uint32_t j = 0; j < i; j++) {
            if (body->literals[i]->symbol != body->literals[j]->symbol)
                continue;
            uint32_t twins = twins_of(body, body->literals[i], body->literals[j]);
            if (twins)
                return twins;
        }
    }
    return 0;
}

static struct review review_body(const struct body *body, bool component)
{
    struct review review = {.met = body->met};
    if ((review.variables = unbound_inputs(body)))
        review.debt = DEBT_INPUT;
    else if ((review.variables = twin_variables(body)))
        review.debt = DEBT_TWINS;
    else if (body->count == 0)
        review.debt = DEBT_BODY;
    if (review.debt || component)
        return review;
    const struct language *language = body->language;
    uint32_t unmet = language_needs(language, body->head) & ~body->met;
    uint32_t unused = unmet & ((1u << body->head->arity) - 1);
    review.variables = unused ? unused & -unused : unlinked_variables(body);
    if (review.variables || unmet)
        review.debt = review.variables && !language->bias->directed ? DEBT_LINK : DEBT_BODY;
    return review;
}

struct review program_review(const struct language *language, const struct program *program,
                             uint32_t lax)
{
    for (uint32_t clause = 1; clause < program->clause_count; clause++) {
        uint32_t head = program->clauses[clause].head;
        if (head != program->clauses[clause - 1].head &&
            !program_calls(program, 0, clause - 1, head))
            return (struct review){.debt = DEBT_CALL, .clause = clause, .symbol = head};
    }
    struct review review = {0};
    for (uint32_t clause = 0; !review.debt && clause < program->clause_count; clause++) {
        /* Without directions the order of growth is free, and the call restricts the most. */
        if (!language->bias->directed && program_awaits_recursion(program, clause))
            return (struct review){
                .debt = DEBT_CALL, .clause = clause, .symbol = program->clauses[clause].head};
        struct body body;
        collect_body(language, program, clause, &body);
        review = review_body(&body, program_is_component(language, program));
        review.clause = clause;
        if (!review.debt && (lax >> clause & 1 || program_awaits_recursion(program, clause)))
            review.debt = DEBT_BODY;
    }
    return review;
}
