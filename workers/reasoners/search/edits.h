/* The descriptions that lie one edit away from a given one. */
#ifndef WORKERS_REASONERS_SEARCH_EDITS_H
#define WORKERS_REASONERS_SEARCH_EDITS_H

#include "workers/reasoners/search/vocabulary.h"

/* Appends to `out` each description made by adding, dropping or changing a term, here or at the
 * far end of a relation, or by relating the object to one of `anchors`. */
void edits_list(struct vocabulary *vocabulary, struct description description,
                const GArray *anchors, GArray *out);

#endif
