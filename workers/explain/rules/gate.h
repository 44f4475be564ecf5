/* A logic gate over two concepts, and its conjunctive normal form. */
#ifndef WORKERS_EXPLAIN_RULES_GATE_H
#define WORKERS_EXPLAIN_RULES_GATE_H

#include "workers/explain/cases/chain.h"

/* Bit 2A + B of a table is the gate's value for the inputs A and B. */
enum { GATE_AND = 8, GATE_XOR = 6, GATE_FIRST = 12, GATE_ALL = 15 };

/* A gate over one concept has it as both inputs, and the table GATE_FIRST or its negation. */
struct gate {
    int16_t a, b;
    uint8_t table;
};

static inline struct gate gate_negated(struct gate gate)
{
    return (struct gate){gate.a, gate.b, gate.table ^ GATE_ALL};
}

/* The gate's value is constant + a A + b B + both A B. */
struct gate_polynomial {
    float constant, a, b, both;
};

static inline struct gate_polynomial gate_polynomial(struct gate gate)
{
    int neither = gate.table & 1, b = gate.table >> 1 & 1, a = gate.table >> 2 & 1;
    return (struct gate_polynomial){(float)neither, (float)(a - neither), (float)(b - neither),
                                    (float)((gate.table >> 3) - a - b + neither)};
}

/* How fast the value changes with one input, while the other stands at `b` or at `a`. */
static inline float gate_slope_a(struct gate_polynomial terms, float b)
{
    return terms.a + terms.both * b;
}

static inline float gate_slope_b(struct gate_polynomial terms, float a)
{
    return terms.b + terms.both * a;
}

static inline float gate_evaluate(struct gate_polynomial terms, float a, float b)
{
    return terms.constant + terms.a * a + gate_slope_b(terms, a) * b;
}

/* The probability that it is true. The concepts must not be two of one group. */
static inline float gate_value(struct gate gate, const float *beliefs)
{
    return gate_evaluate(gate_polynomial(gate), beliefs[gate.a], beliefs[gate.b]);
}

/* Says that one of two statements holds. They are equal in a clause of one. */
struct gate_clause {
    struct chain_statement either[2];
};

enum { GATE_MAX_CLAUSES = 4 };

/* Writes the shortest clauses that together mean the same as the gate, and returns how many. */
int gate_clauses(struct gate gate, struct gate_clause clauses[GATE_MAX_CLAUSES]);

/* Appends "a and not b", say, with the concepts' names. */
void gate_append_text(GString *text, struct gate gate, const struct lexicon *lexicon);

#endif
