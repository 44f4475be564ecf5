/* WIDE compiles a function for each width of vector register, and the loader picks one. */
#ifndef WORKERS_PERCEPTION_WIDE_H
#define WORKERS_PERCEPTION_WIDE_H

#ifdef __x86_64__
#define WIDE __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define WIDE
#endif

#endif
