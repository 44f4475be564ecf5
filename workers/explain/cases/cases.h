/* The cases of an experiment: for each, its concepts as annotated, its label and perhaps its image.
 */
#ifndef WORKERS_EXPLAIN_CASES_CASES_H
#define WORKERS_EXPLAIN_CASES_CASES_H

#include "workers/data/dataset.h"
#include "workers/explain/cases/lexicon.h"

struct case_entry {
    char *id;
    char *image; /* an absolute path, or NULL */
    enum dataset_part split;
    int label; /* a class, or -1 when it is not known */
    bool bare; /* its concepts were not annotated, so only its image can teach or be tested */
};

struct cases {
    struct lexicon *lexicon;
    struct case_entry *entries;
    int8_t *findings; /* [count][lexicon->count] */
    size_t count, room;
};

struct cases *cases_create(const struct lexicon *lexicon);
void cases_destroy(struct cases *cases); /* accepts NULL */

typedef struct cases Cases;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cases, cases_destroy)

/* Appends a case and returns its findings, all absent. Copies the texts; earlier rows move. */
int8_t *cases_add(struct cases *cases, const char *id, const char *image, enum dataset_part split,
                  int label);

static inline int8_t *cases_findings(const struct cases *cases, size_t index)
{
    return cases->findings + index * (size_t)cases->lexicon->count;
}

/* The numbers (uint32_t) of a split's cases that have a label. */
GArray *cases_labelled(const struct cases *cases, enum dataset_part split);

/* The same without the bare ones. */
GArray *cases_annotated(const struct cases *cases, enum dataset_part split);

#endif
