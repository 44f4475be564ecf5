/* The `decode` task, which fills part of the cache of pixels, or of a backbone's features. */
#ifndef WORKERS_RUNTIME_TASKS_DECODING_H
#define WORKERS_RUNTIME_TASKS_DECODING_H

#include "workers/backbones/backbone.h"
#include "workers/data/splits/study.h"
#include "workers/perception/recipe.h"
#include "workers/runtime/errand.h"

/* Returns the first `count` images of the pool in ascending order, for the caller to free. Parts
 * are cut from this order, so that the seeds of a grid share their decode tasks. */
uint32_t *decoding_order(const struct pool *pool, size_t count);

/* The backbone of a recipe that has one, for the caller to close. */
struct backbone *decoding_open_backbone(const struct recipe *recipe, GError **error);

errand_function decoding_run;

#endif
