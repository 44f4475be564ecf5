/* A baseline in the manner of WISE: a decision tree over the concepts, whose path to a leaf is the
 * chain. Its depth is chosen by validation accuracy. */
#ifndef WORKERS_EXPLAIN_BASELINES_WISE_H
#define WORKERS_EXPLAIN_BASELINES_WISE_H

#include "workers/explain/cases/chain.h"
#include "workers/explain/rules/lesson.h"

struct wise;

/* `findings` has a row for each of the lesson's. Borrows the lesson's lexicon. */
struct wise *wise_grow(const struct lesson *lesson, const int8_t *findings);
void wise_destroy(struct wise *tree); /* accepts NULL */

typedef struct wise Wise;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Wise, wise_destroy)

/* An unknown concept goes the way of an absent one, and is not stated. */
struct chain wise_chain(const struct wise *tree, const int8_t *findings);

#endif
