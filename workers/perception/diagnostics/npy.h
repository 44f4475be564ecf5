/* NumPy's .npy files of 32-bit numbers, written a row at a time. */
#ifndef WORKERS_PERCEPTION_DIAGNOSTICS_NPY_H
#define WORKERS_PERCEPTION_DIAGNOSTICS_NPY_H

#include "base/error.h"

enum npy_type { NPY_FLOAT, NPY_INT };

struct npy;

/* With `width` 0 the array has one dimension. Nothing is at `path` until npy_finish, which also
 * reports any failure. */
struct npy *npy_create(const char *path, enum npy_type type, int width);

/* Accepts NULL. An unfinished file is removed. */
void npy_destroy(struct npy *npy);

typedef struct npy Npy;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Npy, npy_destroy)

/* NULL stands for a row of NaN. */
void npy_add(struct npy *npy, const void *row);

bool npy_finish(struct npy *npy, GError **error);

#endif
