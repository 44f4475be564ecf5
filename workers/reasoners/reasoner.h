/* Reasoners: each learns from labelled scenes a theory that labels other scenes.
 *
 * A reasoner sees facts and nothing else. Its result depends only on its input and settings, not
 * on the clock or on the number of threads.
 */
#ifndef WORKERS_REASONERS_REASONER_H
#define WORKERS_REASONERS_REASONER_H

#include "base/settings.h"
#include "logic/facts.h"

struct examples {
    const struct facts *facts;
    const bool *labels; /* one for each scene */
};

struct theory;

/* Part of a task's id: raised whenever a change alters what any reasoner learns. */
enum { REASONER_VERSION = 3 };

/* The names that theory_learn takes, NULL-terminated, and the settings of all reasoners. */
extern const char *const reasoner_names[];
extern const struct setting reasoner_settings[];

/* Finds now the faults of a name and settings that theory_learn would find. */
bool reasoner_check(const char *reasoner, const json_t *settings, GError **error);

/* `settings` is a flat object of reasoner_settings, or NULL. The caller owns the theory. */
struct theory *theory_learn(const char *reasoner, struct examples examples, const json_t *settings,
                            uint64_t seed, int threads, GError **error);
void theory_destroy(struct theory *theory); /* accepts NULL */

typedef struct theory Theory;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Theory, theory_destroy)

/* Writes a verdict for each scene. The facts must have a schema equal to the theory's. */
bool theory_predict(const struct theory *theory, const struct facts *facts, bool *verdicts,
                    GError **error);

struct judgement {
    bool verdict;
    float probability; /* for a rule, that it holds; else that the label is positive */
    uint64_t objects;  /* those that the verdict rests on, one bit each */
};

/* One verdict with its grounds. Not for an external reasoner's theory. */
struct judgement theory_judge(const struct theory *theory, const struct facts *facts, size_t scene);

const struct schema *theory_schema(const struct theory *theory);

/* Sets used[c] for each concept c that the theory reads. */
void theory_mark_concepts(const struct theory *theory, bool *used);

/* The reasoner that made the theory: for `auto`, the one that it chose. */
const char *theory_reasoner(const struct theory *theory);

/* Returns the theory that a typed rule is. */
struct theory *theory_from_rule(const struct schema *schema, const char *text, GError **error);

enum theory_form {
    THEORY_SUMMARY,  /* one line of English */
    THEORY_PROLOG,   /* a loadable program */
    THEORY_GRAPHVIZ, /* a drawing of a tree or net */
    THEORY_RULE,     /* a rule in its canonical text */
    THEORY_SAVED,    /* JSON that theory_load and `groundwork apply` read */
};

/* Returns text for the caller to free, or NULL if the theory has no such form. */
char *theory_write(const struct theory *theory, enum theory_form form);
struct theory *theory_load(const char *path, GError **error);

struct confusion {
    size_t tp, fn, tn, fp;
};

/* Adds `count` verdicts to the tally, so that folds can be pooled. */
void confusion_add(struct confusion *tally, const bool *labels, const bool *verdicts, size_t count);
double confusion_f1(struct confusion tally);

#endif
