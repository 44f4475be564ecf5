/* Which runs repeat one experiment, and so may be merged, and which must be kept apart.
 *
 * Runs share a setup if they have the same build and data, and differ only in what every row of
 * their results states anyway: seeds, levels, reasoners and swept settings. Where their grids meet,
 * they must have the same tasks.
 */
#ifndef WORKERS_REPORT_RESULTS_SETUPS_H
#define WORKERS_REPORT_RESULTS_SETUPS_H

#include "workers/report/results/run.h"

/* Makes the runs' names distinct, and returns for each run the name of its setup. */
GStrv setups_name(const GPtrArray *runs);

/* Returns a new object from each setting that keeps some runs apart to an array of its values, as
 * a text for each run. */
json_t *setups_differences(const GPtrArray *runs);

#endif
