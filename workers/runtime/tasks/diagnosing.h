/* The `diagnose` task: stores what shows how a model does on the held-out images and why. That is
 * its probabilities, latents and their maps, a gallery, and its losses (docs/diagnostics.md). */
#ifndef WORKERS_RUNTIME_TASKS_DIAGNOSING_H
#define WORKERS_RUNTIME_TASKS_DIAGNOSING_H

#include "workers/runtime/errand.h"

errand_function diagnosing_run;

#endif
