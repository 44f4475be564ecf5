/* Offers many columns to the pool at once, so that threads can share the comparisons. The pool
 * ends up as if each had been offered in its turn. */
#ifndef ILP_OFFERS_H
#define ILP_OFFERS_H

#include "workers/reasoners/ilp/hunt.h"

struct offers;

struct offers *offers_open(struct hunt *hunt);

/* Copies the candidate. It reaches the pool by the time of offers_close. */
void offers_add(struct offers *offers, const struct program *program, const uint64_t *cover);

/* Also frees. */
void offers_close(struct offers *offers);

#endif
