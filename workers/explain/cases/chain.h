/* A chain: the few statements that explain one case, and the diagnosis that they lead to. */
#ifndef WORKERS_EXPLAIN_CASES_CHAIN_H
#define WORKERS_EXPLAIN_CASES_CHAIN_H

#include "base/json_view.h"
#include "workers/explain/cases/lexicon.h"

struct chain_statement {
    int16_t term; /* an index into the lexicon */
    bool present;
};

/* A zeroed chain is empty. It owns its statements. */
struct chain {
    struct chain_statement *statements; /* in the order in which they are told */
    int count;
    int diagnosis; /* a class, or -1 for none */
};

void chain_append(struct chain *chain, int term, bool present);
void chain_remove(struct chain *chain, int place);
struct chain chain_copy(const struct chain *chain);
void chain_clear(struct chain *chain);

typedef struct chain Chain;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Chain, chain_clear)

/* Fills a row of findings with what the chain says and what follows from that. */
void chain_findings(const struct chain *chain, const struct lexicon *lexicon, int8_t *findings);

/* The shortest chain that says all that is known in a row of findings: in a group, a concept that
 * is present replaces the denials of the others. */
struct chain chain_of_findings(const struct lexicon *lexicon, const int8_t *findings,
                               int diagnosis);

/* Makes a chain the shortest that says the same. */
void chain_drop_implied(struct chain *chain, const struct lexicon *lexicon);

/* The three-part text, for the caller to free:
 * "Present: a; b. Absent: c. Diagnosis: d." An empty part reads "nothing of note". */
char *chain_text(const struct chain *chain, const struct lexicon *lexicon);

/* Sets the keys `prediction`, `present`, `absent` and `text` of `object`. */
void chain_to_json(const struct chain *chain, const struct lexicon *lexicon, json_t *object);

/* Fills an empty chain from those keys. The caller clears it, also after a failure. */
bool chain_from_json(struct chain *chain, const struct lexicon *lexicon,
                     const struct json_node *object, GError **error);

#endif
