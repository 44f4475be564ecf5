/* Marks for functions that are compiled for several processors, of which the loader picks one.
 * Standard C does not fuse a multiplication with an addition, so all give the same results. */
#ifndef BASE_WIDE_H
#define BASE_WIDE_H

#if defined(__x86_64__) && !defined(__clang__) /* Clang 14 cannot link clones across files */
#define CLONED_FOR(...) __attribute__((target_clones(__VA_ARGS__, "default")))
#else
#define CLONED_FOR(...)
#endif

#define WIDE CLONED_FOR("avx2")
#define WIDEST CLONED_FOR("avx512f", "avx2")
#define COUNTS_BITS CLONED_FOR("popcnt")

#endif
