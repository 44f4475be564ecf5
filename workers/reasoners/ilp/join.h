/* Tests one rule over stored relations against examples: the engine's innermost loop. */
#ifndef ILP_JOIN_H
#define ILP_JOIN_H

#include "workers/reasoners/ilp/program.h"

struct join_step {
    const struct relation_index *index;
    uint8_t key_count, output_count;
    uint8_t key_variables[BIAS_MAX_ARITY];
    uint8_t output_columns[BIAS_MAX_ARITY], output_variables[BIAS_MAX_ARITY];
    uint32_t reads, writes; /* variables */
    bool negated;
};

struct join {
    struct join_step steps[BIAS_MAX_BODY];
    uint32_t length, head_arity;
    term_id values[BIAS_MAX_VARS];
    int64_t budget; /* rows that may still be tried; once negative, every test fails */
};

/* `inverted` is NULL, or a literal of the program that binds nothing and is to be negated. */
void join_plan(struct join *join, const struct language *language, const struct program *program,
               const struct literal *inverted);

bool join_test(struct join *join, const term_id *example);

#endif
