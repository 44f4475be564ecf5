/* The ways to grow a candidate by one literal, and the empty programs from which all others grow.
 *
 * A single rule grows only as a component: literals that hang together through variables which the
 * head does not give. Rules with several components are put together in conjoin.h. */
#ifndef ILP_REFINE_H
#define ILP_REFINE_H

#include "workers/reasoners/ilp/review.h"

/* Appends each struct literal that may be added to `program` next. For `lax` see
 * program_review. */
void refine_program(const struct language *language, const struct program *program, uint32_t lax,
                    GArray *literals);

/* Returns an array of struct program, without literals: each way to give two or more rules their
 * heads and to choose which are recursive. Sets *abridged if there are more than `most`. */
GArray *refine_outlines(const struct language *language, uint32_t most, bool *abridged);

#endif
