/* The files that a run leaves for people: results.csv, the learned rules, and links to the models.
 * They are made afresh from the ledger, in the order of the grid, whatever order tasks ran in. */
#ifndef COORDINATOR_RESULTS_H
#define COORDINATOR_RESULTS_H

#include "coordinator/ledger.h"

/* Sees each row on the way, with its task's kind. `result` is NULL if the row's task has none, and
 * lapses on return. */
typedef void results_visitor(void *context, const char *kind, const json_t *cells,
                             const json_t *result);

/* The columns are the NULL-terminated `leading` ones, any others that the rows have, then `metric`
 * and `value`. */
bool results_write(const struct ledger *ledger, const char *const *leading, results_visitor *visit,
                   void *context, GError **error);

/* Appends a cell's value as people write it; nothing for NULL. */
void results_append_value(GString *out, const json_t *value);

#endif
