/* Local search for a good selection of columns. It proves nothing, but is quick. */
#ifndef ILP_EXCHANGE_H
#define ILP_EXCHANGE_H

#include "workers/reasoners/ilp/combine.h"

/* Improves on combination->selection by adding, dropping and exchanging columns, for up to `budget`
 * looks at a column. The moves are random, with a fixed seed. Returns whether it ran out of ideas
 * before it ran out of budget. */
bool exchange_columns(struct combination *combination, int64_t budget);

#endif
