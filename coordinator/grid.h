/* The points of a job's grid: the product of its lists, less `exclude`, plus `include`. */
#ifndef COORDINATOR_GRID_H
#define COORDINATOR_GRID_H

#include "coordinator/job.h"

enum { GRID_MAX_POINTS = 1000 * 1000 };

/* A point is an object with a value for each axis or list that has any, and for each swept section
 * an object of its given settings. It lapses on return, but the objects of sections do not change,
 * and equal ones are one and the same. On failure the visitor may name the value at fault. */
typedef bool grid_visitor(void *context, const json_t *point, const json_t **culprit,
                          GError **error);

/* Visits the points in order, with later keys varying faster. Errors get their place. */
bool grid_walk(const struct job *job, grid_visitor *visit, void *context, GError **error);

/* Returns a new object from the sections to objects from each swept setting to its column. */
json_t *grid_swept(const struct job *job);

#endif
