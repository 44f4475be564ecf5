/* Consulting a stored explainer: about a case of its experiment, a new image or a new row, with or
 * without a person's corrections. */
#ifndef WORKERS_EXPLAIN_CONSULT_H
#define WORKERS_EXPLAIN_CONSULT_H

#include "workers/explain/explainer.h"

/* A case as the explainer knows it: by a sighting if it has one, or else by its findings. */
struct query {
    char *id;
    int8_t *findings;
    float *sighting;
};

struct consultant;

struct consultant *consultant_open(const char *folder, int threads, GError **error);
void consultant_destroy(struct consultant *consultant); /* accepts NULL */

typedef struct consultant Consultant;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Consultant, consultant_destroy)

const struct lexicon *consultant_lexicon(const struct consultant *consultant);

/* Returns an empty array of struct query, which owns them. */
GArray *consultant_queries(void);

/* Appends a query for each row of a CSV file, for an image, or for each image below a folder. */
bool consultant_read(struct consultant *consultant, const char *path, GArray *queries,
                     GError **error);

/* Appends the query of a case of the experiment. */
bool consultant_recall(const struct consultant *consultant, const char *id, GArray *queries,
                       GError **error);

/* Adds to `corrections` what a person typed: COLUMN=VALUE, CONCEPT=yes, CONCEPT=no or CONCEPT. */
bool consultant_parse(const struct consultant *consultant, const char *text,
                      struct chain *corrections, GError **error);

struct chain consultant_answer(const struct consultant *consultant, const struct query *query,
                               const struct chain *corrections);

#endif
