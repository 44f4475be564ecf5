/* A matrix product, into which convolutions and the optimiser put nearly all their arithmetic. */
#ifndef WORKERS_NN_CPU_PRODUCT_H
#define WORKERS_NN_CPU_PRODUCT_H

#include <stdbool.h>
#include <stddef.h>

/* Memory that will soon be needed. A product fetches some into the cache as it works, from the
 * first stretch that has any left, and moves that stretch's start on. */
enum { LOOKAHEAD_STRETCHES = 4 };
struct lookahead {
    struct stretch {
        const float *start;
        ptrdiff_t count;
    } stretches[LOOKAHEAD_STRETCHES];
};

/* c = relu?(a b + bias + addend), where c is [rows][columns] and b is [depth][columns]. */
struct product {
    int rows, columns, depth;
    const float *a, *b;
    float *c;
    size_t a_pitch, b_pitch, c_pitch; /* floats from one stored row to the next */
    bool transposed;                  /* a is stored as [depth][rows] */
    bool relu;
    const float *bias;       /* [columns], or NULL */
    const float *addend;     /* laid out as c, which it may be; or NULL */
    struct lookahead *ahead; /* or NULL */
};

#endif
