/* What a reasoner implements. A new one is a `struct reasoner_kind` and a line in reasoner.c. */
#ifndef WORKERS_REASONERS_KIND_H
#define WORKERS_REASONERS_KIND_H

#include "logic/rule_prolog.h"
#include "workers/reasoners/ilp/stop.h"
#include "workers/reasoners/reasoner.h"

enum feature_set { FEATURES_BOUND, FEATURES_FLAT };

/* What a caller may impose besides settings. Any part may be NULL. */
struct reasoner_limits {
    const struct stop *stop; /* when it is due, the best theory so far is returned */
    bool (*admits)(const void *context, const struct rule *rule); /* for ilp and nscl */
    const void *context;
};

/* reasoner_settings, with the seed, threads and limits of the call. */
struct reasoner_options {
    int nodes, patience, max_clauses, max_literals;
    double parsimony;
    bool probable;
    enum feature_set features;
    int max_depth, max_parents, folds, nscl_steps, nscl_programs;
    const char *command;
    int command_timeout;
    uint64_t seed;
    int threads;
    struct reasoner_limits limits;
};

static inline bool reasoner_must_stop(const struct reasoner_options *options)
{
    return options->limits.stop && stop_due(options->limits.stop);
}

/* theory_learn, with limits. */
struct theory *theory_learn_within(const char *reasoner, struct examples examples,
                                   const json_t *settings, uint64_t seed, int threads,
                                   struct reasoner_limits limits, GError **error);

/* A model is the kind's own struct. Hooks after `summary` may be NULL. */
struct reasoner_kind {
    const char *name;
    void *(*learn)(struct examples examples, const struct reasoner_options *options,
                   GError **error);
    void (*destroy)(void *model); /* accepts a half-loaded model */
    char *(*summary)(const void *model);

    /* A kind has one of these two. */
    struct judgement (*judge)(const void *model, const struct facts *facts, size_t scene);
    bool (*predict)(const void *model, const struct facts *facts, bool *verdicts, GError **error);

    const struct rule *(*rule)(const void *model);
    void (*mark_concepts)(const void *model, bool *used);                           /* if no rule */
    void (*prolog)(const void *model, GString *out, const struct prolog_dialect *); /* if no rule */
    void (*graphviz)(const void *model, GString *out);
    json_t *(*save)(const void *model);
    void *(*load)(const struct schema *schema, json_t *saved, GError **error);
};

extern const struct reasoner_kind reasoner_ilp, reasoner_tree, reasoner_bayes, reasoner_nscl,
    reasoner_external;

/* The kinds that `auto` chooses among and that can be saved, plainest first. NULL-terminated. */
extern const struct reasoner_kind *const reasoner_kinds[];

struct theory {
    const struct reasoner_kind *kind;
    struct schema *schema;
    void *model;
    bool chosen; /* by `auto` */
};

/* Takes ownership of the model. Returns NULL if that is NULL. */
struct theory *theory_create(const struct reasoner_kind *kind, const struct schema *schema,
                             void *model);

/* Appends the theory as Prolog. Not for an external reasoner's theory. */
void theory_append_prolog(const struct theory *theory, GString *out,
                          const struct prolog_dialect *dialect);

/* Returns the JSON of THEORY_SAVED, for the caller to free. */
char *theory_to_saved(const struct theory *theory);

/* json_unpack, with its fault as bad input. */
bool saved_unpack(json_t *saved, GError **error, const char *format, ...);

/* Copies a JSON list of exactly `count` numbers. */
bool saved_numbers(json_t *list, double *numbers, size_t count, GError **error);
json_t *saved_list(const double *numbers, size_t count);

/* Returns a new JSON string of the rule's text. */
json_t *saved_rule(const struct rule *rule);

#endif
