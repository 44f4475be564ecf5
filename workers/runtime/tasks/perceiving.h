/* The `perceive` task: streams a model's facts about a piece of a study's images. */
#ifndef WORKERS_RUNTIME_TASKS_PERCEIVING_H
#define WORKERS_RUNTIME_TASKS_PERCEIVING_H

#include "workers/runtime/errand.h"

errand_function perceiving_run;

#endif
