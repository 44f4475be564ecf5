/* A job file turned into its graph of tasks: what `run`, `plan` and `submit` have in common.
 * This is where the coordinator's job reader meets the workers' tables of settings. */
#ifndef CLI_RUNS_CAMPAIGN_H
#define CLI_RUNS_CAMPAIGN_H

#include "coordinator/coordinator.h"
#include "coordinator/job.h"

struct campaign {
    struct job *job;
    struct graph *graph;
    struct run_options options;
    json_t *data; /* the hashes of the data that the tasks read */
};

extern const struct job_vocabulary campaign_vocabulary;

/* Reads and checks the job, its data and its rules. With `runs_here`, a job that asks for a GPU is
 * refused if this host has none. */
struct campaign *campaign_load(const char *path, char *const *overrides, bool runs_here,
                               GError **error);

/* The same for a job that has been read, which it takes over. */
struct campaign *campaign_plan(struct job *job, bool runs_here, GError **error);
void campaign_destroy(struct campaign *campaign); /* accepts NULL */

typedef struct campaign Campaign;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Campaign, campaign_destroy)

/* Returns a job that sets nothing, from which to learn what keys there are. */
struct job *campaign_blank_job(void);

/* The run folder of a job when --out is not given, for the caller to free. */
char *campaign_default_folder(const char *path);

#endif
