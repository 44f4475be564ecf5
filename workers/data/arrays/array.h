/* Arrays inside a file, read a run of rows at a time. Each format is a loadable module. */
#ifndef WORKERS_DATA_ARRAYS_ARRAY_H
#define WORKERS_DATA_ARRAYS_ARRAY_H

#include <stdint.h>

#include "base/file.h"

enum { ARRAY_MAX_RANK = 4 };

enum array_type { ARRAY_BYTES = 1, ARRAY_DOUBLES = sizeof(double) };

struct array {
    const struct array_format *format;
    const char *path, *name; /* borrowed */
    enum array_type type;
    int rank;
    size_t shape[ARRAY_MAX_RANK]; /* rows first; 1 beyond the rank */
    void *handle;                 /* the format's own */
};

/* None is thread-safe, and errors name neither the file nor the array. */
struct array_format {
    /* Sets rank, shape and handle. `close` is called even if it fails. */
    bool (*open)(struct array *array, GError **error);
    /* An npz file must be read in order. */
    bool (*read)(struct array *array, size_t first, size_t count, void *rows, GError **error);
    void (*close)(struct array *array);
};

/* What a module defines. */
extern __attribute__((visibility("default"))) const struct array_format array_npz, array_hdf5;

static inline size_t array_row_bytes(const struct array *array)
{
    return array->type * array->shape[1] * array->shape[2] * array->shape[3];
}

#endif
