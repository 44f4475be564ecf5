/* Local search for a good selection of columns. It proves nothing, but is quick.
 *
 * A large budget is shared among several walks, which threads can make side by side. Their number
 * follows from the budget alone, so the result does not depend on the number of threads. */
#ifndef ILP_EXCHANGE_H
#define ILP_EXCHANGE_H

#include "workers/reasoners/ilp/combine.h"
#include "workers/reasoners/ilp/hunt.h"

/* Improves on combination->selection by adding, dropping and exchanging columns, for up to `budget`
 * looks at a column. The moves are random, with a fixed seed. Returns whether it ran out of ideas
 * before it ran out of budget. */
bool exchange_columns(struct hunt *hunt, struct combination *combination, int64_t budget);

#endif
