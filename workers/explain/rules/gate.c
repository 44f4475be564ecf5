#include "workers/explain/rules/gate.h"

static bool is_true(struct gate gate, int a, int b)
{
    return gate.table >> (2 * a + b) & 1;
}

/* Each row that makes the gate false gives the clause that denies it (De Morgan). Two such rows
 * that differ in one input merge into a clause on the other alone. */
int gate_clauses(struct gate gate, struct gate_clause clauses[GATE_MAX_CLAUSES])
{
    int count = 0;
    for (int row = 0; row < 4; row++) {
        int a = row >> 1, b = row & 1;
        if (is_true(gate, a, b))
            continue;
        struct chain_statement not_a = {gate.a, !a}, not_b = {gate.b, !b};
        bool by_a = !is_true(gate, a, !b), by_b = !is_true(gate, !a, b);
        if (by_a && !b)
            clauses[count++] = (struct gate_clause){{not_a, not_a}};
        if (by_b && !a)
            clauses[count++] = (struct gate_clause){{not_b, not_b}};
        if (!by_a && !by_b)
            clauses[count++] = (struct gate_clause){{not_a, not_b}};
    }
    return count;
}

static void append_statement(GString *text, struct chain_statement statement,
                             const struct lexicon *lexicon)
{
    g_string_append_printf(text, "%s%s", statement.present ? "" : "not ",
                           lexicon->terms[statement.term].name);
}

void gate_append_text(GString *text, struct gate gate, const struct lexicon *lexicon)
{
    struct gate_clause clauses[GATE_MAX_CLAUSES];
    int count = gate_clauses(gate, clauses);
    for (int i = 0; i < count; i++) {
        bool pair = clauses[i].either[0].term != clauses[i].either[1].term;
        bool bracketed = pair && count > 1;
        g_string_append_printf(text, "%s%s", i ? " and " : "", bracketed ? "(" : "");
        append_statement(text, clauses[i].either[0], lexicon);
        if (pair)
            append_statement(g_string_append(text, " or "), clauses[i].either[1], lexicon);
        g_string_append(text, bracketed ? ")" : "");
    }
}
