/* OpenBLAS, which multiplies matrices on processors that we have no kernel for. It is loaded on
 * first use, as linking it would slow the start of every command. */
#ifndef WORKERS_NN_CPU_BLAS_H
#define WORKERS_NN_CPU_BLAS_H

#include "base/error.h"
#include "workers/nn/cpu/product.h"

bool blas_load(GError **error);

/* c = a b + kept * c, on the calling thread. The rest of `product` is ignored. */
void blas_multiply(const struct product *product, float kept);

#endif
