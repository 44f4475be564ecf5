/* The casebook of an experiment: its cases and every method's chains, as `explanation.json` and
 * `chains.jsonl` hold them (docs/explain.md). */
#ifndef WORKERS_EXPLAIN_CASES_CASEBOOK_H
#define WORKERS_EXPLAIN_CASES_CASEBOOK_H

#include "workers/explain/cases/cases.h"
#include "workers/explain/cases/chain.h"

enum { CASEBOOK_VERSION = 1 };

#define CASEBOOK_SUMMARY "explanation.json"
#define CASEBOOK_CHAINS "chains.jsonl"

/* The methods that give chains. */
enum chain_method { CHAIN_NERD, CHAIN_WISE, CHAIN_ALL_CONCEPTS, CHAIN_NERD_RD, CHAIN_METHODS };

/* What a chain was made from. A teaching chain argues for the label from the annotated concepts,
 * and only training cases have one. The others never depend on the case's label: a true chain is
 * made from the annotated concepts, a predicted one from the image or from corrupted concepts. */
enum chain_source { CHAIN_TEACHING, CHAIN_TRUTH, CHAIN_PREDICTED, CHAIN_SOURCES };

extern const char *const chain_method_names[], *const chain_source_names[]; /* NULL-terminated */

struct casebook {
    struct cases *cases;
    json_t *about; /* the other keys of explanation.json: `dataset`, `settings`, ... */
    /* Each is NULL or has a chain for every case, with the diagnosis -1 where there is none. */
    struct chain *chains[CHAIN_SOURCES][CHAIN_METHODS];
};

/* Takes `cases` and `about`. */
struct casebook *casebook_create(struct cases *cases, json_t *about);
void casebook_destroy(struct casebook *casebook); /* accepts NULL */

typedef struct casebook Casebook;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Casebook, casebook_destroy)

/* Returns one method's chains, making them (all missing) if need be. */
struct chain *casebook_column(struct casebook *casebook, enum chain_source source,
                              enum chain_method method);

/* A case's chain, or NULL if it has none. */
const struct chain *casebook_chain(const struct casebook *casebook, size_t index,
                                   enum chain_source source, enum chain_method method);

/* The numbers (uint32_t) of the training cases that have a label and a teaching chain. */
GArray *casebook_taught(const struct casebook *casebook);

/* The keys of a line of chains.jsonl that come from the data alone, as a new object. */
json_t *casebook_describe_case(const struct cases *cases, size_t index);

/* Writes explanation.json alone. */
bool casebook_write_summary(const json_t *about, const struct lexicon *lexicon, const char *folder,
                            GError **error);

bool casebook_write(const struct casebook *casebook, const char *folder, int threads,
                    GError **error);
struct casebook *casebook_read(const char *folder, GError **error);

/* The caller gives the id and zeros, and gets the case's place among all of the folder's. */
struct casebook_search {
    const char *id;
    size_t index, total;
};

/* A casebook of that one case, which is far quicker to read. An unknown id is bad input. */
struct casebook *casebook_find(const char *folder, struct casebook_search *search, GError **error);

#endif
