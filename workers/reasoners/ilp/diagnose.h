/* Why no rule covers a positive example without covering a negative one. */
#ifndef ILP_DIAGNOSE_H
#define ILP_DIAGNOSE_H

#include "workers/reasoners/ilp/search.h"

/* Appends one line, about `positive` unless the examples contradict each other. It runs a few short
 * searches of its own, with the threads and the stop of `options`. */
void diagnose_positive(GString *out, const struct language *language,
                       const struct search_options *options, uint32_t positive);

#endif
