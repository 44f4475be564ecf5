/* Files of named float32 tensors in the safetensors format: a little-endian 64-bit length, a JSON
 * header of that length, then the data. */
#ifndef WORKERS_PERCEPTION_TENSOR_FILE_H
#define WORKERS_PERCEPTION_TENSOR_FILE_H

#include "base/error.h"
#include "base/json.h"

struct tensor_file;

struct tensor_file *tensor_file_create(void);
struct tensor_file *tensor_file_read(const char *path, GError **error);
void tensor_file_destroy(struct tensor_file *file); /* accepts NULL */

typedef struct tensor_file TensorFile;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TensorFile, tensor_file_destroy)

/* `shape` ends with 0. The values are copied. */
void tensor_file_add(struct tensor_file *file, const char *name, const int *shape,
                     const float *values);

/* The format's metadata is text, so trees are stored as JSON. Takes the reference to `tree`. */
void tensor_file_add_note(struct tensor_file *file, const char *key, json_t *tree);

/* Atomic. */
bool tensor_file_write(const struct tensor_file *file, const char *path, GError **error);

/* Copies a tensor that must hold exactly `count` values. */
bool tensor_file_get(const struct tensor_file *file, const char *name, float *values, size_t count,
                     GError **error);

/* Returns a new reference, or NULL if the key is absent or does not hold JSON. */
json_t *tensor_file_note(const struct tensor_file *file, const char *key);

#endif
