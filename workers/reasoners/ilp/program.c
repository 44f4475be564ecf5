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
    const struct language *language;
    const struct literal *literals[PROGRAM_MAX_LITERALS];
    uint32_t count;
    uint32_t locals; /* the variables outside the head */
};

struct colours {
    uint64_t of[BIAS_MAX_VARS];
};

static inline uint64_t literal_hash(const struct literal *literal, bool symmetric,
                                    const struct colours *colours)
{
    uint64_t hash = literal->symbol + UINT64_C(0x100000000);
    if (symmetric)
        return hash_finish(hash_step(hash, hash_finish(colours->of[literal->variables[0]]) +
                                               hash_finish(colours->of[literal->variables[1]])));
    for (uint32_t i = 0; i < literal->arity; i++)
        hash = hash_step(hash * 31, colours->of[literal->variables[i]]);
    return hash_step(hash, literal->arity);
}

static void refine_colours(const struct colouring *colouring, struct colours *colours)
{
    struct colours sums = {0};
    for (uint32_t i = 0; i < colouring->count; i++) {
        const struct literal *literal = colouring->literals[i];
        bool symmetric = language_symbol(colouring->language, literal->symbol)->symmetric;
        uint64_t hash = literal_hash(literal, symmetric, colours);
        for (uint32_t j = 0; j < literal->arity; j++)
            sums.of[literal->variables[j]] += hash_step(hash, symmetric ? 0 : j);
    }
    for (uint32_t rest = colouring->locals; rest; rest &= rest - 1) {
        uint32_t variable = bits_lowest(rest);
        colours->of[variable] = hash_step(colours->of[variable], sums.of[variable]);
    }
}

/* The variables with the lowest colour that several have, or 0. */
static uint32_t tied_variables(const struct colouring *colouring, const struct colours *colours)
{
    uint32_t tied = 0;
    for (uint32_t rest = colouring->locals; rest; rest &= rest - 1) {
        uint32_t variable = bits_lowest(rest), same = 0;
        for (uint32_t later = rest & (rest - 1); later; later &= later - 1)
            if (colours->of[bits_lowest(later)] == colours->of[variable])
                same |= 1u << bits_lowest(later);
        if (same && (!tied || colours->of[variable] < colours->of[bits_lowest(tied)]))
            tied = same | 1u << variable;
    }
    return tied;
}

static uint64_t body_key(const struct colouring *colouring, struct colours colours)
{
    uint32_t tied = tied_variables(colouring, &colours);
    for (int round = 0; tied && round < 2; round++) {
        refine_colours(colouring, &colours);
        tied = tied_variables(colouring, &colours);
    }
    uint64_t key = tied ? UINT64_MAX : 0;
    for (uint32_t i = 0; !tied && i < colouring->count; i++) {
        const struct literal *literal = colouring->literals[i];
        key += literal_hash(
            literal, language_symbol(colouring->language, literal->symbol)->symmetric, &colours);
    }
    for (; tied; tied &= tied - 1) {
        struct colours singled = colours;
        singled.of[bits_lowest(tied)] = hash_finish(colours.of[bits_lowest(tied)]);
        uint64_t branch = body_key(colouring, singled);
        key = MIN(key, branch);
    }
    return key;
}

uint64_t program_key(const struct language *language, const struct program *program, int without)
{
    uint64_t key = 0;
    for (uint32_t clause = 0; clause < program->clause_count; clause++) {
        uint32_t head = program->clauses[clause].head;
        uint32_t arity = language_symbol(language, head)->arity;
        struct colouring colouring;
        colouring.language = language;
        colouring.count = colouring.locals = 0;
        for (int i = 0; i < program->literal_count; i++) {
            if (i == without || program->literals[i].clause != clause)
                continue;
            colouring.literals[colouring.count++] = &program->literals[i];
            colouring.locals |= literal_variables(&program->literals[i], UINT32_MAX);
        }
        colouring.locals &= UINT32_MAX << arity;
        struct colours colours = {0};
        for (uint32_t variable = 0; variable < arity; variable++)
            colours.of[variable] = (variable + 1) * UINT64_C(0xd6e8feb86659fd93);
        /* Bans can tell the rules of a program apart by their places. */
        uint64_t role =
            head << 8 | (language->banning ? clause << 1 : 0) | program->clauses[clause].recursive;
        key += hash_finish(hash_step(hash_finish(role), body_key(&colouring, colours)));
    }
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
        bound |= literal_variables(&program->literals[best], UINT32_MAX);
        ready |= literal_variables(&program->literals[best], UINT32_MAX);
    }
}
