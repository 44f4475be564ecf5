/* From the points of a grid to tasks: decode -> train -> perceive -> score, transfer and reason.
 *
 * Whatever can be wrong with a job's data, rules or settings is found here, before any long work.
 * Each task's spec holds only what its result depends on, so reasoning on true facts is shared by
 * all levels, a model by all rules, and nothing changes when the grid grows.
 */
#ifndef WORKERS_RUNTIME_PLAN_PLANNER_H
#define WORKERS_RUNTIME_PLAN_PLANNER_H

#include "base/settings.h"
#include "proto/graph.h"

/* The names of the sections of a job. All but the first are objects within a point. */
#define SECTION_GRID "grid"
#define SECTION_STUDY "study"
#define SECTION_MODEL "model"
#define SECTION_REASONING "reasoning"
#define SECTION_TRANSFER "transfer"
#define SECTION_EXPLAIN "explain"

/* The axes of the grid, and the settings of a transfer. Each has keys that take whole lists. */
extern const struct setting planner_axes[], planner_lists[];
extern const struct setting planner_transfer_settings[], planner_transfer_lists[];

struct planner;

/* `swept` maps each section to its swept settings and those to their columns; it is kept by
 * reference. With `runs_here`, asking for a GPU that this host lacks is an error. */
struct planner *planner_create(struct graph *graph, json_t *swept, bool runs_here);
void planner_destroy(struct planner *planner); /* accepts NULL */

typedef struct planner Planner;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Planner, planner_destroy)

/* Adds the tasks and rows of one point. The objects of its sections must stay alive and unchanged
 * through all calls. On failure *culprit may be set to the point's value that is at fault. */
bool planner_add(void *planner, const json_t *point, const json_t **culprit, GError **error);

/* Returns a new array that names the data of the points so far, with hashes. */
json_t *planner_describe_data(const struct planner *planner);

#endif
