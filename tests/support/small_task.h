/* Random tasks small enough for brute force, and that brute force. It shares no code with the
 * engine: it tries every set of literals under every assignment of the variables. */
#ifndef TESTS_SUPPORT_SMALL_TASK_H
#define TESTS_SUPPORT_SMALL_TASK_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define SMALL_CONSTANTS 4
#define SMALL_PREDICATES 5 /* the target is number 0 */
#define SMALL_EXAMPLES 12
#define SMALL_NO_SOLUTION UINT32_MAX

enum small_kind { SMALL_EXACT, SMALL_NOISY, SMALL_RECURSIVE };

struct small_predicate {
    uint32_t arity, types[3];
    uint32_t inputs; /* a bit for each argument */
    uint64_t rows;   /* a bit for each tuple, read as a number in base SMALL_CONSTANTS */
};

struct small_task {
    enum small_kind kind;
    struct small_predicate predicates[SMALL_PREDICATES];
    bool typed, directed, non_datalog, negation;
    bool once;    /* predicate 1 at most once in a rule */
    bool one_var; /* exactly one variable of type 0 in a rule */
    bool ban;     /* predicate 2 may not start with the first head variable */
    uint32_t max_vars, max_body;
    uint32_t example_count, positives; /* `positives` is a set of examples */
    uint32_t examples[SMALL_EXAMPLES], copies[SMALL_EXAMPLES]; /* each one's tuple, and how often */
};

struct small_task small_task_random(enum small_kind kind, uint64_t seed);

/* Writes bk.pl, exs.pl and bias.pl. */
void small_task_write(const struct small_task *task, const char *folder);

/* The least size + penalty * false negatives + false positives of a set of rules without recursion.
 * Unless the task is noisy no rule may cover a negative. With `thrifty` each rule must pay for
 * itself. */
uint32_t small_task_optimum(const struct small_task *task, uint32_t penalty, bool thrifty);

/* The least size of one base rule and one recursive rule that are right on all examples. */
uint32_t small_task_recursive_optimum(const struct small_task *task);

#endif
