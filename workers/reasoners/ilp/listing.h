/* A hypothesis as a Prolog program, with each rule also in English. */
#ifndef ILP_LISTING_H
#define ILP_LISTING_H

#include "workers/reasoners/ilp/hypothesis.h"

/* Appends the rules and the directives that they need to load and run. */
void listing_write(GString *out, const struct language *language,
                   const struct hypothesis *hypothesis);

#endif
