/* The `reason` task: one reasoner learns one rule, from true or predicted facts, in each fold. */
#ifndef WORKERS_RUNTIME_TASKS_REASONING_H
#define WORKERS_RUNTIME_TASKS_REASONING_H

#include "workers/runtime/errand.h"

errand_function reasoning_run;

#endif
