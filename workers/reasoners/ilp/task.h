/* A task folder as Popper defines it: bk.pl, exs.pl and bias.pl, read but not yet interpreted. */
#ifndef ILP_TASK_H
#define ILP_TASK_H

#include "workers/reasoners/ilp/bias.h"

/* A clause of the background that is not a ground fact. */
struct task_rule {
    term_id head, body; /* `body` is TERM_NONE for a fact with variables */
    uint32_t variable_count;
};

struct task_predicate {
    term_id name;
    uint32_t arity;
    uint32_t fact_count, fact_capacity;
    term_id *facts; /* [fact_count][arity], in the file's order, with any duplicates */
    GArray *rules;  /* struct task_rule */
};

struct task {
    struct terms *terms;
    struct bias *bias;
    struct reader *bias_reader; /* kept for errors that name a line */
    char *background_path;
    GPtrArray *predicates; /* struct task_predicate, in order of first appearance */
    GHashTable *by_signature;
    /* The background has directives or syntax whose effect only Prolog knows, so `predicates` may
     * be incomplete. */
    bool opaque;
    uint32_t positive_count, example_count;
    term_id *examples; /* [example_count][bias->head.arity], the positives first */
};

struct task *task_load(const char *folder, struct bias_overrides overrides, GError **error);

/* Accepts NULL. */
void task_destroy(struct task *task);

/* Returns NULL if the background has no clause for it. */
const struct task_predicate *task_find(const struct task *task, term_id name, uint32_t arity);

static inline const term_id *task_example(const struct task *task, uint32_t example)
{
    return task->examples + (size_t)example * task->bias->head.arity;
}

/* Appends an example as the goal that it stands for. */
void task_write_example(GString *out, const struct task *task, uint32_t example);

#endif
