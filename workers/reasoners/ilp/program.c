#include "workers/reasoners/ilp/program.h"

#include <string.h>

bool program_calls(const struct program *program, uint32_t first, uint32_t last, uint32_t symbol)
{
    for (uint32_t i = 0; i < program->literal_count; i++) {
        const struct literal *literal = &program->literals[i];
        if (literal->symbol == symbol && literal->clause >= first && literal->clause <= last)
            return true;
    }
    return false;
}

void program_extract(const struct program *program, uint32_t clause, struct program *single)
{
    single->clause_count = 1;
    single->clauses[0] = program->clauses[clause];
    single->literal_count = 0;
    for (uint32_t i = 0; i < program->literal_count; i++) {
        if (program->literals[i].clause == clause) {
            single->literals[single->literal_count] = program->literals[i];
            single->literals[single->literal_count++].clause = 0;
        }
    }
}

/* The key is found by colour refinement: a variable's colour sums up the literals around it. Once
 * all colours differ they name the variables, whatever their numbers were. */
struct colouring {
    const struct literal *literals[PROGRAM_MAX_LITERALS];
    uint32_t count;
    uint8_t locals[BIAS_MAX_VARS]; /* the variables outside the head */
    uint32_t local_count;
};

struct colours {
    uint64_t of[BIAS_MAX_VARS];
};

/* Random odd numbers, for the places in a literal and in the head. */
static const uint64_t marks[BIAS_MAX_ARITY] = {
    0x9e3779b97f4a7c15, 0xbf58476d1ce4e5b9, 0x94d049bb133111eb, 0xd6e8feb86659fd93,
    0xc2b2ae3d27d4eb4f, 0x165667b19e3779f9, 0xff51afd7ed558ccd, 0xc4ceb9fe1a85ec53};

static inline uint64_t scramble(uint64_t value)
{
    return hash_step(value >> 32, value);
}

static inline uint64_t literal_hash(const struct literal *literal, const struct colours *colours)
{
    uint64_t hash = (literal->symbol + UINT64_C(1)) * UINT64_C(0x2545f4914f6cdd1d);
    for (uint32_t i = 0; i < literal->arity; i++)
        hash += colours->of[literal->variables[i]] * marks[literal->symmetric ? 0 : i];
    return scramble(hash);
}

static inline void refine_colours(const struct colouring *colouring, struct colours *colours)
{
    struct colours sums = *colours;
    for (uint32_t i = 0; i < colouring->count; i++) {
        const struct literal *literal = colouring->literals[i];
        uint64_t hash = literal_hash(literal, colours);
        for (uint32_t j = 0; j < literal->arity; j++)
            sums.of[literal->variables[j]] += hash * marks[literal->symmetric ? 0 : j];
    }
    for (uint32_t i = 0; i < colouring->local_count; i++)
        colours->of[colouring->locals[i]] = scramble(sums.of[colouring->locals[i]]);
}

/* The lowest colour that several variables have, or UINT64_MAX. */
static inline uint64_t tied_colour(const struct colouring *colouring, const struct colours *colours)
{
    uint64_t tied = UINT64_MAX;
    for (uint32_t i = 1; i < colouring->local_count; i++)
        for (uint32_t j = 0; j < i; j++)
            if (colours->of[colouring->locals[i]] == colours->of[colouring->locals[j]])
                tied = MIN(tied, colours->of[colouring->locals[i]]);
    return tied;
}

/* Changes `colours`. A tie that refinement leaves is broken in every way, and the least key counts.
 */
static uint64_t body_key(const struct colouring *colouring, struct colours *colours)
{
    uint64_t tied = colouring->local_count > 1 ? 0 : UINT64_MAX;
    for (int round = 0; tied != UINT64_MAX && round < 2; round++) {
        refine_colours(colouring, colours);
        tied = tied_colour(colouring, colours);
    }
    uint64_t key = 0;
    if (tied == UINT64_MAX) {
        for (uint32_t i = 0; i < colouring->count; i++)
            key += literal_hash(colouring->literals[i], colours);
        return key;
    }
    key = UINT64_MAX;
    for (uint32_t i = 0; i < colouring->local_count; i++) {
        if (colours->of[colouring->locals[i]] != tied)
            continue;
        struct colours singled = *colours;
        singled.of[colouring->locals[i]] = hash_finish(tied);
        uint64_t branch = body_key(colouring, &singled);
        key = MIN(key, branch);
    }
    return key;
}

uint64_t program_clause_key(const struct language *language, const struct program *program,
                            uint32_t clause, int without)
{
    uint32_t head = program->clauses[clause].head, variables = 0;
    uint32_t arity = language_symbol(language, head)->arity;
    struct colouring colouring;
    colouring.count = colouring.local_count = 0;
    for (int i = 0; i < program->literal_count; i++) {
        if (i != without && program->literals[i].clause == clause) {
            colouring.literals[colouring.count++] = &program->literals[i];
            variables |= program->literals[i].variable_set;
        }
    }
    struct colours colours = {{0}};
    for (uint32_t variable = 0; variable < arity; variable++)
        colours.of[variable] = scramble(marks[variable]);
    for (variables &= UINT32_MAX << arity; variables; variables &= variables - 1)
        colouring.locals[colouring.local_count++] = (uint8_t)bits_lowest(variables);
    /* Bans can tell the rules of a program apart by their places. */
    uint64_t role =
        head << 8 | (language->banning ? clause << 1 : 0) | program->clauses[clause].recursive;
    return scramble((role + 1) * marks[0] + body_key(&colouring, &colours));
}

uint64_t program_key(const struct language *language, const struct program *program)
{
    uint64_t key = 0;
    for (uint32_t clause = 0; clause < program->clause_count; clause++)
        key += program_clause_key(language, program, clause, -1);
    return key;
}

/* Roughly how many answers a call has when `positions` are bound. */
static float expected_answers(const struct symbol *symbol, uint32_t positions)
{
    uint32_t unbound = ~positions & ((1u << symbol->arity) - 1);
    if (!unbound)
        return 0;
    if (!symbol->relation || symbol->relation->prolog)
        return (float)bits_in_word(unbound) * (positions ? 1.0f : 1e3f);
    float answers = (float)symbol->relation->table.count;
    for (; positions; positions &= positions - 1)
        answers /= (float)symbol->relation->distinct[bits_lowest(positions)];
    return MAX(answers, 1.0f);
}

void program_order(const struct language *language, const struct program *program, uint32_t clause,
                   bool directed, struct clause *ordered)
{
    static const float recursing = 1e12f, unready = 1e15f;
    const struct symbol *head = language_symbol(language, program->clauses[clause].head);
    uint32_t bound = (1u << head->arity) - 1;
    uint32_t ready = directed ? language_given(language, head) : bound;
    uint64_t left = 0;
    for (uint32_t i = 0; i < program->literal_count; i++)
        left |= (uint64_t)(program->literals[i].clause == clause) << i;
    ordered->head = program->clauses[clause].head;
    for (ordered->length = 0; left; ordered->length++) {
        uint32_t best = bits_lowest(left);
        float least = G_MAXFLOAT;
        for (uint64_t rest = left; rest && least > 0; rest &= rest - 1) {
            const struct literal *literal = &program->literals[bits_lowest(rest)];
            const struct symbol *symbol = language_symbol(language, literal->symbol);
            uint32_t inputs = directed || symbol->negated ? symbol->inputs : 0;
            float cost = literal_variables(literal, inputs) & ~ready ? unready
                         : symbol == head
                             ? recursing
                             : expected_answers(symbol, literal_positions(literal, bound));
            if (cost < least) {
                least = cost;
                best = bits_lowest(rest);
            }
        }
        left &= ~(UINT64_C(1) << best);
        ordered->body[ordered->length] = program->literals[best];
        bound |= program->literals[best].variable_set;
        ready |= program->literals[best].variable_set;
    }
}
