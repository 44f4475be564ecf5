/* How a concept reads in a sentence, and which others it is told with. */
#ifndef WORKERS_EXPLAIN_CASES_WORDING_H
#define WORKERS_EXPLAIN_CASES_WORDING_H

#include "workers/explain/cases/lexicon.h"

/* Adds the concept of a column: one of its values, or itself if `value` is NULL. */
void wording_add(struct lexicon *lexicon, const char *column, const char *value);

/* Adds the concept of an object with these attributes, such as "large blue sphere". */
void wording_add_object(struct lexicon *lexicon, const json_t *attributes);

/* Whether the concept says that something is not there. Denying it makes a double negative. */
bool wording_is_absence(const struct lexicon_term *term);

#endif
