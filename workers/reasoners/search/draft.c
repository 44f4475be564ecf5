#include "workers/reasoners/search/draft.h"

#include <stdlib.h>
#include <string.h>

void draft_put(struct draft *draft, struct place place, struct literal literal)
{
    struct clause *clause = &draft->clauses[place.clause];
    clause->literals[place.literal] = literal;
    clause->count = MAX(clause->count, place.literal + 1);
    draft->count = MAX(draft->count, place.clause + 1);
}

void draft_remove_clause(struct draft *draft, int clause)
{
    draft->clauses[clause] = draft->clauses[--draft->count];
    draft->clauses[draft->count] = (struct clause){0};
}

void draft_remove(struct draft *draft, struct place place)
{
    struct clause *clause = &draft->clauses[place.clause];
    clause->literals[place.literal] = clause->literals[--clause->count];
    clause->literals[clause->count] = (struct literal){0};
    if (clause->count == 0)
        draft_remove_clause(draft, place.clause);
}

static int compare_literals(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct literal));
}

static int compare_clauses(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct clause));
}

void draft_sort(struct draft *draft)
{
    for (int i = 0; i < draft->count; i++)
        qsort(draft->clauses[i].literals, draft->clauses[i].count, sizeof(struct literal),
              compare_literals);
    qsort(draft->clauses, draft->count, sizeof(struct clause), compare_clauses);
}

int draft_size(const struct vocabulary *vocabulary, const struct draft *draft)
{
    int size = 0;
    for (int i = 0; i < draft->count; i++)
        for (int j = 0; j < draft->clauses[i].count; j++)
            size += 1 + description_size(vocabulary, &draft->clauses[i].literals[j].description);
    return size;
}

double draft_length(const struct vocabulary *vocabulary, const struct draft *draft)
{
    double length = draft->count;
    for (int i = 0; i < draft->count; i++)
        for (int j = 0; j < draft->clauses[i].count; j++)
            length += literal_length(vocabulary, &draft->clauses[i].literals[j]);
    return length;
}

static int subject_in_doubt(const struct vocabulary *vocabulary, const struct literal *literal)
{
    return description_in_doubt(vocabulary, &literal->description)
               ? vocabulary_term(vocabulary, literal->description.terms[0])->key.subject
               : -1;
}

bool draft_doubts(const struct vocabulary *vocabulary, const struct draft *draft, uint64_t *hash)
{
    *hash = 0;
    for (const struct clause *clause = draft->clauses; clause < draft->clauses + draft->count;
         clause++) {
        for (int i = 0; i < clause->count; i++) {
            int subject = subject_in_doubt(vocabulary, &clause->literals[i]);
            if (subject < 0)
                continue;
            for (int j = 0; j < i; j++)
                if (subject_in_doubt(vocabulary, &clause->literals[j]) == subject)
                    return false;
            *hash += planes_hash(&(uint64_t){clause->literals[i].description.terms[0] + 1}, 1);
        }
    }
    return true;
}

static void clause_cover(const struct vocabulary *vocabulary, const struct clause *clause,
                         int skipped, uint64_t *passing)
{
    memcpy(passing, vocabulary->planes->all, vocabulary->planes->words * sizeof *passing);
    for (int i = 0; i < clause->count; i++)
        if (i != skipped)
            literal_restrict(vocabulary, &clause->literals[i], passing);
}

void draft_cover(const struct vocabulary *vocabulary, const struct draft *draft, int skipped,
                 uint64_t *covered)
{
    size_t words = vocabulary->planes->words;
    g_autofree uint64_t *passing = g_new(uint64_t, words);
    memset(covered, 0, words * sizeof *covered);
    for (int clause = 0; clause < draft->count; clause++) {
        if (clause == skipped)
            continue;
        clause_cover(vocabulary, &draft->clauses[clause], -1, passing);
        for (size_t i = 0; i < words; i++)
            covered[i] |= passing[i];
    }
}

void draft_open(const struct draft *draft, struct place place, struct gap *gap)
{
    size_t words = gap->vocabulary->planes->words;
    g_autofree uint64_t *covered = g_new(uint64_t, 2 * words);
    draft_cover(gap->vocabulary, draft, place.clause, covered);
    clause_cover(gap->vocabulary, &draft->clauses[place.clause], place.literal, covered + words);
    gap_move(gap, covered, covered + words);
}

struct rule *draft_to_rule(const struct vocabulary *vocabulary, const struct draft *draft)
{
    struct rule_node *root = rule_node_create((struct rule_node){.kind = RULE_OR});
    for (int i = 0; i < draft->count; i++) {
        struct rule_node *body = rule_node_create((struct rule_node){.kind = RULE_AND});
        for (int j = 0; j < draft->clauses[i].count; j++)
            rule_node_add(body, literal_to_node(vocabulary, &draft->clauses[i].literals[j]));
        rule_node_add(root, rule_node_unwrap(body));
    }
    return rule_create(vocabulary->planes->facts->schema, rule_node_unwrap(root));
}
