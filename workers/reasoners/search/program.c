#include "workers/reasoners/search/program.h"

#include <stdlib.h>
#include <string.h>

void program_put(struct program *program, struct place place, struct literal literal)
{
    struct clause *clause = &program->clauses[place.clause];
    clause->literals[place.literal] = literal;
    clause->count = MAX(clause->count, place.literal + 1);
    program->count = MAX(program->count, place.clause + 1);
}

void program_remove_clause(struct program *program, int clause)
{
    program->clauses[clause] = program->clauses[--program->count];
    program->clauses[program->count] = (struct clause){0};
}

void program_remove(struct program *program, struct place place)
{
    struct clause *clause = &program->clauses[place.clause];
    clause->literals[place.literal] = clause->literals[--clause->count];
    clause->literals[clause->count] = (struct literal){0};
    if (clause->count == 0)
        program_remove_clause(program, place.clause);
}

static int compare_literals(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct literal));
}

static int compare_clauses(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct clause));
}

void program_sort(struct program *program)
{
    for (int i = 0; i < program->count; i++)
        qsort(program->clauses[i].literals, program->clauses[i].count, sizeof(struct literal),
              compare_literals);
    qsort(program->clauses, program->count, sizeof(struct clause), compare_clauses);
}

int program_size(const struct vocabulary *vocabulary, const struct program *program)
{
    int size = 0;
    for (int i = 0; i < program->count; i++)
        for (int j = 0; j < program->clauses[i].count; j++)
            size += 1 + description_size(vocabulary, &program->clauses[i].literals[j].description);
    return size;
}

double program_length(const struct vocabulary *vocabulary, const struct program *program)
{
    double length = program->count;
    for (int i = 0; i < program->count; i++)
        for (int j = 0; j < program->clauses[i].count; j++)
            length += literal_length(vocabulary, &program->clauses[i].literals[j]);
    return length;
}

static void clause_cover(const struct vocabulary *vocabulary, const struct clause *clause,
                         int skipped, uint64_t *passing)
{
    memcpy(passing, vocabulary->planes->all, vocabulary->planes->words * sizeof *passing);
    for (int i = 0; i < clause->count; i++)
        if (i != skipped)
            literal_restrict(vocabulary, &clause->literals[i], passing);
}

void program_cover(const struct vocabulary *vocabulary, const struct program *program, int skipped,
                   uint64_t *covered)
{
    size_t words = vocabulary->planes->words;
    g_autofree uint64_t *passing = g_new(uint64_t, words);
    memset(covered, 0, words * sizeof *covered);
    for (int clause = 0; clause < program->count; clause++) {
        if (clause == skipped)
            continue;
        clause_cover(vocabulary, &program->clauses[clause], -1, passing);
        for (size_t i = 0; i < words; i++)
            covered[i] |= passing[i];
    }
}

void program_open(const struct program *program, struct place place, struct gap *gap)
{
    size_t words = gap->vocabulary->planes->words;
    g_autofree uint64_t *covered = g_new(uint64_t, 2 * words);
    program_cover(gap->vocabulary, program, place.clause, covered);
    clause_cover(gap->vocabulary, &program->clauses[place.clause], place.literal, covered + words);
    gap_move(gap, covered, covered + words);
}

struct rule *program_to_rule(const struct vocabulary *vocabulary, const struct program *program)
{
    struct rule_node *root = rule_node_create((struct rule_node){.kind = RULE_OR});
    for (int i = 0; i < program->count; i++) {
        struct rule_node *body = rule_node_create((struct rule_node){.kind = RULE_AND});
        for (int j = 0; j < program->clauses[i].count; j++)
            rule_node_add(body, literal_to_node(vocabulary, &program->clauses[i].literals[j]));
        rule_node_add(root, rule_node_unwrap(body));
    }
    return rule_create(vocabulary->planes->facts->schema, rule_node_unwrap(root));
}
