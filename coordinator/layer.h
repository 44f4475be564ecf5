/* One mapping of a job file, turned into a layer of checked values. Private to job.c. */
#ifndef COORDINATOR_LAYER_H
#define COORDINATOR_LAYER_H

#include "coordinator/job.h"

struct layer_reader {
    struct job *job;
    const char *folder;          /* where relative paths start */
    const char *const *reserved; /* keys that the caller deals with; NULL-terminated */
    bool grid_only;              /* refuse settings that cannot vary within a run */
    bool in_force;               /* false when the mapping is only being checked */
};

/* Returns a new layer, or NULL with an error that gives the place. */
json_t *layer_read(const struct layer_reader *reader, json_t *mapping, GError **error);

#endif
