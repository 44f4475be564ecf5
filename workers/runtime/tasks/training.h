/* The `train` task: a worker starts a group of ranks, and those train the model. */
#ifndef WORKERS_RUNTIME_TASKS_TRAINING_H
#define WORKERS_RUNTIME_TASKS_TRAINING_H

#include "workers/runtime/ranks.h"

errand_function training_run;

/* What each rank does. */
rank_function training_rank;

#endif
