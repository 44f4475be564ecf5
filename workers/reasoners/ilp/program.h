/* A candidate: one rule, or the few rules of a recursive or inventing program.
 *
 * Variables are numbered within each rule, the head's first. No variable repeats in a literal. */
#ifndef ILP_PROGRAM_H
#define ILP_PROGRAM_H

#include "workers/reasoners/ilp/language.h"

#define PROGRAM_MAX_LITERALS 40

struct literal {
    uint16_t symbol;
    uint16_t variable_set; /* a bit for each of `variables` */
    uint8_t clause, arity;
    bool symmetric; /* as its symbol is */
    uint8_t variables[BIAS_MAX_ARITY];
};

struct program {
    uint8_t clause_count, literal_count;
    struct {
        uint16_t head;
        bool recursive; /* has, or must get, one call of its own head */
    } clauses[BIAS_MAX_CLAUSES];
    struct literal literals[PROGRAM_MAX_LITERALS]; /* of all bodies, in no particular order */
};

/* One rule with its body in the order in which it runs. */
struct clause {
    uint16_t head;
    uint8_t length;
    struct literal body[BIAS_MAX_BODY];
};

/* Heads count. */
static inline uint32_t program_size(const struct program *program)
{
    return (uint32_t)program->clause_count + program->literal_count;
}

/* A bit for each variable of the arguments that `positions` selects. */
static inline uint32_t literal_variables(const struct literal *literal, uint32_t positions)
{
    uint32_t variables = 0;
    for (uint32_t i = 0; i < literal->arity; i++)
        variables |= (positions >> i & 1) << literal->variables[i];
    return variables;
}

/* A bit for each argument that is one of `variables`. */
static inline uint32_t literal_positions(const struct literal *literal, uint32_t variables)
{
    uint32_t positions = 0;
    for (uint32_t i = 0; i < literal->arity; i++)
        positions |= (variables >> literal->variables[i] & 1) << i;
    return positions;
}

/* Whether one of the rules `first` to `last` calls `symbol`. */
bool program_calls(const struct program *program, uint32_t first, uint32_t last, uint32_t symbol);

static inline bool program_awaits_recursion(const struct program *program, uint32_t clause)
{
    return program->clauses[clause].recursive &&
           !program_calls(program, clause, clause, program->clauses[clause].head);
}

/* Whether the candidate grows as a component (see refine.h). One that calls Prolog with directions
 * does not, since a component may have to take a literal before its inputs. */
static inline bool program_is_component(const struct language *language,
                                        const struct program *program)
{
    return program->clause_count == 1 && !(language->computed && language->bias->directed);
}

/* One rule of a program, as a program. */
void program_extract(const struct program *program, uint32_t clause, struct program *single);

/* Equal for programs that differ only in the order of literals and the names of variables, and
 * otherwise only by the chance of a 64-bit collision. It is the sum of the rules' keys. */
uint64_t program_key(const struct language *language, const struct program *program);

/* Leaves out the program's literal number `without`, if that is not -1. */
uint64_t program_clause_key(const struct language *language, const struct program *program,
                            uint32_t clause, int without);

/* Orders a rule's body: tests first, then the calls with the fewest answers, recursion last. With
 * `directed` a call waits for its inputs; without, only a negation does. */
void program_order(const struct language *language, const struct program *program, uint32_t clause,
                   bool directed, struct clause *ordered);

#endif
