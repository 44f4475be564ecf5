/* Drills: made-up tasks that need no data, for trying out a cluster and measuring the machinery.
 *
 * A `feed` task streams random scenes. A `drill` task waits, reads one feed if there are any, and
 * reports a checksum, so that a lost or changed result shows in results.csv.
 */
#ifndef WORKERS_RUNTIME_TASKS_DRILL_H
#define WORKERS_RUNTIME_TASKS_DRILL_H

#include "base/settings.h"
#include "proto/graph.h"
#include "workers/runtime/errand.h"

extern const struct setting drill_settings[];

/* Adds the tasks and rows that `given`, a flat object of drill_settings, asks for. */
bool drill_plan(const json_t *given, struct graph *graph, GError **error);

errand_function drill_run, drill_feed;

#endif
