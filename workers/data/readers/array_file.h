/* Opening and reading the arrays of a data set, with errors that name file and array. */
#ifndef WORKERS_DATA_READERS_ARRAY_FILE_H
#define WORKERS_DATA_READERS_ARRAY_FILE_H

#include "workers/data/arrays/array.h"

enum { ARRAY_FILE_MAX_ROWS = 1000 * 1000 };

/* The caller sets path, name and type in a zeroed array, and closes it even after an error.
 * `module` is "npz" or "hdf5". `shape` is the one required, with 0 for any length. */
bool array_file_open(struct array *array, const char *module, const size_t shape[ARRAY_MAX_RANK],
                     GError **error);
bool array_file_read(struct array *array, size_t first, size_t count, void *rows, GError **error);
void array_file_close(struct array *array);

typedef struct array ArrayFile;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ArrayFile, array_file_close)

#endif
