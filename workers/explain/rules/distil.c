#include "workers/explain/rules/distil.h"

#include <string.h>

#include "workers/explain/cases/beliefs.h"

static bool holds(struct chain_statement statement, const int8_t *findings)
{
    return findings[statement.term] == statement.present;
}

static int code_of(const struct gate_clause *clause)
{
    int first = 2 * clause->either[0].term + clause->either[0].present;
    int second = 2 * clause->either[1].term + clause->either[1].present;
    return MIN(first, second) * 2 * LEXICON_MAX_CONCEPTS + MAX(first, second);
}

static int by_code(const void *a, const void *b)
{
    return code_of(a) - code_of(b);
}

static void remove_duplicates(GArray *clauses)
{
    g_array_sort(clauses, by_code);
    struct gate_clause *list = (struct gate_clause *)(void *)clauses->data;
    unsigned kept = 0;
    for (unsigned i = 0; i < clauses->len; i++)
        if (!kept || by_code(&list[kept - 1], &list[i]) != 0)
            list[kept++] = list[i];
    g_array_set_size(clauses, kept);
}

GArray *distil_clauses(const struct rules *rules, const int8_t *findings, int label)
{
    GArray *pool = g_array_new(false, false, sizeof(struct gate_clause));
    for (int i = 0; i < rules->count; i++) {
        float weight = rules_weights(rules, i)[label];
        struct gate_clause clauses[GATE_MAX_CLAUSES];
        int count =
            gate_clauses(weight > 0 ? rules->gates[i] : gate_negated(rules->gates[i]), clauses);
        bool activated = weight != 0;
        for (int j = 0; j < count; j++)
            activated &=
                holds(clauses[j].either[0], findings) || holds(clauses[j].either[1], findings);
        if (activated)
            g_array_append_vals(pool, clauses, (unsigned)count);
    }
    remove_duplicates(pool);
    return pool;
}

struct chain distil_chain(const struct rules *rules, const int8_t *findings, int label)
{
    const struct lexicon *lexicon = rules->lexicon;
    g_autoptr(GArray) clauses = distil_clauses(rules, findings, label);
    int8_t grounded[LEXICON_MAX_CONCEPTS];
    memset(grounded, FINDING_UNKNOWN, (size_t)lexicon->count);
    for (unsigned i = 0; i < 2 * clauses->len; i++) {
        struct chain_statement statement =
            g_array_index(clauses, struct gate_clause, i / 2).either[i % 2];
        if (holds(statement, findings))
            findings_set(lexicon, grounded, statement.term, statement.present);
    }
    return chain_of_findings(lexicon, grounded, label);
}

static int by_usualness(const void *a, const void *b, void *prevalence)
{
    const struct chain_statement *first = a, *second = b;
    if (first->present != second->present)
        return second->present - first->present;
    float difference = ((float *)prevalence)[first->term] - ((float *)prevalence)[second->term];
    int order = (difference > 0) - (difference < 0);
    return !order ? first->term - second->term : first->present ? -order : order;
}

void distil_order(const struct rules *rules, struct chain *chain)
{
    const struct lexicon_term *terms = rules->lexicon->terms;
    struct chain_statement *list = chain->statements;
    if (!chain->count)
        return;
    qsort_r(list, (size_t)chain->count, sizeof *list, by_usualness,
            rules_prevalence(rules, chain->diagnosis));
    for (int last = 0; last + 1 < chain->count; last++) {
        for (int i = last + 1; i < chain->count && list[i].present == list[last].present; i++) {
            struct chain_statement next = list[i];
            if (strcmp(terms[next.term].category, terms[list[last].term].category) != 0)
                continue;
            memmove(list + last + 2, list + last + 1, (size_t)(i - last - 1) * sizeof *list);
            list[last + 1] = next;
            break;
        }
    }
}
