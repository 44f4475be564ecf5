/* Sets of small numbers as arrays of 64-bit words, and the hash that the engine's tables share. */
#ifndef ILP_BITS_H
#define ILP_BITS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/wide.h"

static inline uint64_t hash_step(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ (hash >> 29);
}

/* Scrambles well enough that sums of the results can stand for sets. */
static inline uint64_t hash_finish(uint64_t hash)
{
    return hash_step(hash_step(hash, UINT64_C(0xbf58476d1ce4e5b9)), UINT64_C(0x94d049bb133111eb));
}

static inline uint32_t bits_words(uint32_t count)
{
    return (count + 63) / 64;
}

static inline bool bits_test(const uint64_t *bits, uint32_t index)
{
    return bits[index / 64] >> (index % 64) & 1;
}

static inline void bits_set(uint64_t *bits, uint32_t index)
{
    bits[index / 64] |= UINT64_C(1) << (index % 64);
}

static inline void bits_clear(uint64_t *bits, uint32_t index)
{
    bits[index / 64] &= ~(UINT64_C(1) << (index % 64));
}

static inline uint32_t bits_in_word(uint64_t word)
{
    return (uint32_t)__builtin_popcountll(word);
}

/* The index of the lowest bit of a word that is not zero. */
static inline uint32_t bits_lowest(uint64_t word)
{
    return (uint32_t)__builtin_ctzll(word);
}

static inline uint32_t bits_count(const uint64_t *bits, uint32_t words)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < words; i++)
        count += bits_in_word(bits[i]);
    return count;
}

/* How many of `bits` are not in `excluded`. */
static inline uint32_t bits_count_outside(const uint64_t *bits, const uint64_t *excluded,
                                          uint32_t words)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < words; i++)
        count += bits_in_word(bits[i] & ~excluded[i]);
    return count;
}

static inline bool bits_subset(const uint64_t *part, const uint64_t *whole, uint32_t words)
{
    for (uint32_t i = 0; i < words; i++)
        if (part[i] & ~whole[i])
            return false;
    return true;
}

static inline void bits_and(uint64_t *out, const uint64_t *a, const uint64_t *b, uint32_t words)
{
    for (uint32_t i = 0; i < words; i++)
        out[i] = a[i] & b[i];
}

static inline void bits_or(uint64_t *out, const uint64_t *a, const uint64_t *b, uint32_t words)
{
    for (uint32_t i = 0; i < words; i++)
        out[i] = a[i] | b[i];
}

static inline uint64_t bits_hash(const uint64_t *bits, uint32_t words)
{
    uint64_t hash = 1;
    for (uint32_t i = 0; i < words; i++)
        hash = hash_step(hash_step(hash, bits[i]), i);
    return hash_finish(hash);
}

/* The first member at or after `from`, or words * 64 when there is none. */
static inline uint32_t bits_next(const uint64_t *bits, uint32_t words, uint32_t from)
{
    for (uint32_t word = from / 64; word < words; word++, from = 0) {
        uint64_t rest = bits[word] & UINT64_MAX << (from % 64);
        if (rest)
            return word * 64 + bits_lowest(rest);
    }
    return words * 64;
}

#define BITS_FOR(index, bits, words)                                                               \
    for (uint32_t index = bits_next(bits, words, 0); (index) < (words)*64;                         \
         (index) = bits_next(bits, words, (index) + 1))

#endif
