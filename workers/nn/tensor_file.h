/* Files of named tensors in the safetensors format: a little-endian 64-bit length, a JSON header
 * of that length, then the data. Tensors are written as float32, and read as that or as either
 * 16-bit format. */
#ifndef WORKERS_NN_TENSOR_FILE_H
#define WORKERS_NN_TENSOR_FILE_H

#include "base/hash.h"

struct tensor_file;

struct tensor_file *tensor_file_create(void);

/* Maps the file and reads its header. The result cannot be added to or written. */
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

/* Of all the bytes of a file that was read. */
struct hash tensor_file_hash(const struct tensor_file *file);

/* A tensor's length along an axis; 0 if it is missing or has no such axis. */
int tensor_file_extent(const struct tensor_file *file, const char *name, int axis);

/* Copies a tensor that must hold exactly `count` values. With `values` NULL, only checks it. */
bool tensor_file_get(const struct tensor_file *file, const char *name, float *values, size_t count,
                     GError **error);

/* Returns a new reference, or NULL if the key is absent or does not hold JSON. */
json_t *tensor_file_note(const struct tensor_file *file, const char *key);

#endif
