#include "workers/nn/cpu/blas.h"

#include <cblas.h>
#include <dlfcn.h>

#define LIBRARY "libopenblas.so.0"

static __typeof__(cblas_sgemm) *sgemm;

/* Returns why it failed, or NULL. */
static void *load_once(void *unused)
{
    (void)unused;
    /* Otherwise loading starts a thread for each core. */
    g_setenv("OPENBLAS_NUM_THREADS", "1", TRUE);
    void *library = dlopen(OPENBLAS_FOLDER "/" LIBRARY, RTLD_LAZY);
    if (!library && !(library = dlopen(LIBRARY, RTLD_LAZY)))
        return g_strdup(dlerror());
    *(void **)&sgemm = dlsym(library, "cblas_sgemm");
    return sgemm ? NULL : g_strdup(dlerror());
}

bool blas_load(GError **error)
{
    static GOnce once = G_ONCE_INIT;
    const char *failure = g_once(&once, load_once, NULL);
    return !failure || error_failed(error, "this processor needs OpenBLAS: %s", failure);
}

void blas_multiply(const struct product *product, float kept)
{
    sgemm(CblasRowMajor, product->transposed ? CblasTrans : CblasNoTrans, CblasNoTrans,
          product->rows, product->columns, product->depth, 1, product->a, (int)product->a_pitch,
          product->b, (int)product->b_pitch, kept, product->c, (int)product->c_pitch);
}
