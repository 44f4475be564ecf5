#include "workers/reasoners/ilp/join.h"

#include <string.h>

#define SOLVED UINT32_MAX

static void add_step(struct join *join, const struct language *language,
                     const struct literal *literal, uint32_t bound, bool inverted)
{
    const struct symbol *symbol = language_symbol(language, literal->symbol);
    uint32_t variables = literal->variable_set;
    struct join_step *step = &join->steps[join->length++];
    *step = (struct join_step){
        .index = relation_index(symbol->relation, literal_positions(literal, bound)),
        .reads = variables & bound,
        .writes = variables & ~bound,
        .negated = symbol->negated != inverted};
    for (uint8_t i = 0; i < literal->arity; i++) {
        if (bound >> literal->variables[i] & 1) {
            step->key_variables[step->key_count++] = literal->variables[i];
        } else {
            step->output_columns[step->output_count] = i;
            step->output_variables[step->output_count++] = literal->variables[i];
        }
    }
}

void join_plan(struct join *join, const struct language *language, const struct program *program,
               const struct literal *inverted)
{
    struct program rest;
    if (inverted) {
        rest = *program;
        rest.literals[inverted - program->literals] = rest.literals[--rest.literal_count];
    }
    struct clause ordered;
    program_order(language, inverted ? &rest : program, 0, false, &ordered);
    join->length = 0;
    join->head_arity = language_symbol(language, LANGUAGE_TARGET)->arity;
    uint32_t bound = (1u << join->head_arity) - 1;
    for (uint32_t i = 0; i <= ordered.length; i++) {
        if (inverted && !(inverted->variable_set & ~bound)) {
            add_step(join, language, inverted, bound, true);
            inverted = NULL;
        }
        if (i < ordered.length) {
            add_step(join, language, &ordered.body[i], bound, false);
            bound |= ordered.body[i].variable_set;
        }
    }
}

static inline struct rows look_up(const struct join *join, const struct join_step *step)
{
    if (step->key_count == 1)
        return relation_index_find(step->index, &join->values[step->key_variables[0]]);
    term_id key[BIAS_MAX_ARITY] = {0};
    for (uint32_t i = 0; i < step->key_count; i++)
        key[i] = join->values[step->key_variables[i]];
    return relation_index_find(step->index, key);
}

/* Returns SOLVED, or the variables whose values are to blame for the failure. A step that bound
 * none of those need not try its other rows. */
static uint32_t run(struct join *join, const struct join_step *step)
{
    const struct join_step *end = join->steps + join->length;
    for (; step < end && !step->writes; step++)
        if ((look_up(join, step).count == 0) != step->negated)
            return step->reads;
    if (step == end)
        return SOLVED;
    struct rows rows = look_up(join, step);
    uint32_t blame = step->reads;
    for (; rows.count > 0; rows.count--, rows.values += step->index->arity) {
        if (--join->budget < 0)
            return 0;
        for (uint32_t i = 0; i < step->output_count; i++)
            join->values[step->output_variables[i]] = rows.values[step->output_columns[i]];
        uint32_t outcome = run(join, step + 1);
        if (outcome == SOLVED || !(outcome & step->writes))
            return outcome;
        blame |= outcome;
    }
    return blame & ~step->writes;
}

bool join_test(struct join *join, const term_id *example)
{
    for (uint32_t i = 0; i < join->head_arity; i++)
        join->values[i] = example[i];
    return run(join, join->steps) == SOLVED;
}
