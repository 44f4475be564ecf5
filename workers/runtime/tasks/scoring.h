/* The `score` task, which measures perception on the study's held-out images from its streams. */
#ifndef WORKERS_RUNTIME_TASKS_SCORING_H
#define WORKERS_RUNTIME_TASKS_SCORING_H

#include "workers/runtime/errand.h"

errand_function scoring_run;

#endif
