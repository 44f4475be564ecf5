/* What each concept of a lexicon means in the data, so that it can be found in facts and in rows
 * that were not there at training. Meanings are a JSON array with one of these for each concept:
 *
 *     {"column": NAME, "value": TEXT}               "yes" for a column of yes and no
 *     {"column": NAME, "above": X, "upto": Y}       either bound may be missing
 *     {"object": {CONCEPT: VALUE, ...}}             some object has all of these
 */
#ifndef WORKERS_EXPLAIN_INTAKE_MEANINGS_H
#define WORKERS_EXPLAIN_INTAKE_MEANINGS_H

#include "workers/explain/cases/lexicon.h"
#include "workers/explain/intake/conjunctions.h"

/* Adds concepts to an empty lexicon and returns their meanings. A number is cut at its quartiles.
 */
json_t *meanings_derive(struct examples_of_classes examples, int conjunctions,
                        struct lexicon *lexicon, GError **error);

/* Writes a row of findings for each scene. `has_objects` says for each whether its objects are
 * known, and is NULL if all are. */
void meanings_find(const json_t *meanings, const struct facts *facts, const bool *has_objects,
                   int8_t *findings);

/* The column that a concept is read from, or NULL if it is about objects. */
const char *meanings_column(const json_t *meanings, int term);

/* Sets the findings of the concept `first` and the rest of its group from a cell of their column.
 */
bool meanings_read_cell(const json_t *meanings, const struct lexicon *lexicon, int first,
                        const char *cell, int8_t *findings, GError **error);

#endif
