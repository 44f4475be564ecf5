/* A loop over many images on several threads, which stops at an error. */
#ifndef BASE_PARALLEL_H
#define BASE_PARALLEL_H

#include "base/error.h"

typedef bool parallel_step(void *context, size_t item, GError **error);

/* Calls `step` for each item below `count`. The error is that of the first item to fail, whatever
 * the number of threads. With a `label`, a long loop shows its progress. */
bool parallel_each(size_t count, int threads, const char *label, parallel_step *step, void *context,
                   GError **error);

#endif
