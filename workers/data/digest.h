/* Short content hashes, one for each image, from which the hashes of sets are made. */
#ifndef WORKERS_DATA_DIGEST_H
#define WORKERS_DATA_DIGEST_H

#include <stdint.h>

#include "base/hash.h"
#include "base/rng.h"

static inline uint64_t digest_bytes(const void *bytes, size_t size)
{
    struct hash hash = hash_bytes(bytes, size);
    return g_ascii_strtoull(hash.text + 16, NULL, 16);
}

static inline uint64_t digest_join(uint64_t first, uint64_t second)
{
    return rng_keyed(first, second, 0).state;
}

#endif
