/* Content hashes: 128 bits of BLAKE2b, written as hexadecimal. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include "base/error.h"
#include "base/json.h"

struct hash {
    char text[33];
};

struct hash hash_bytes(const void *bytes, size_t size);

/* Equal trees hash alike, whatever the order of their keys. */
struct hash hash_json(const json_t *tree);

bool hash_file(const char *path, struct hash *hash, GError **error);

#endif
