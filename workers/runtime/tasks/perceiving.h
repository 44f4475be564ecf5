/* The tasks that turn a model into numbers: `perceive` streams its facts about a piece of the
 * study's images, and `score` measures those about the held-out images. */
#ifndef WORKERS_RUNTIME_TASKS_PERCEIVING_H
#define WORKERS_RUNTIME_TASKS_PERCEIVING_H

#include "workers/runtime/errand.h"

errand_function perceiving_run, perceiving_score;

#endif
