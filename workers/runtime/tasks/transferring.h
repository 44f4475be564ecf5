/* The `transfer` task, which scores a model on the concepts that another study shares with its own.
 */
#ifndef WORKERS_RUNTIME_TASKS_TRANSFERRING_H
#define WORKERS_RUNTIME_TASKS_TRANSFERRING_H

#include "workers/runtime/errand.h"

errand_function transferring_run;

#endif
