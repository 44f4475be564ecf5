/* The table of the kinds of task that a worker can carry out. */
#ifndef WORKERS_RUNTIME_KINDS_H
#define WORKERS_RUNTIME_KINDS_H

#include "workers/runtime/errand.h"

errand_function *kinds_find(const char *kind, GError **error);

/* The versions of the program and its algorithms, on which a coordinator and a worker must agree.
 */
const char *kinds_build(void);

#endif
