/* What the files of this folder offer one another. Each name carries its instruction set. */
#ifndef WORKERS_NN_CPU_SIMD_SIMD_H
#define WORKERS_NN_CPU_SIMD_SIMD_H

#include "workers/nn/cpu/isa.h"
#include "workers/nn/cpu/product.h"
#include "workers/nn/cpu/simd/vector.h"

#define OF_ISA(name) G_PASTE(name##_, ISA)
#define simd_multiply OF_ISA(simd_multiply)
#define simd_transpose OF_ISA(simd_transpose)
#define simd_settle OF_ISA(simd_settle)
#define simd_drain OF_ISA(simd_drain)
#define simd_merge OF_ISA(simd_merge)
#define simd_round OF_ISA(simd_round)
#define simd_view OF_ISA(simd_view)
#define simd_attend_forward OF_ISA(simd_attend_forward)
#define simd_attend_backward OF_ISA(simd_attend_backward)
#define simd_norm_forward OF_ISA(simd_norm_forward)
#define simd_norm_backward OF_ISA(simd_norm_backward)
#define simd_optimise OF_ISA(simd_optimise)
#define simd_mix OF_ISA(simd_mix)
#define simd_patches OF_ISA(simd_patches)
#define simd_panels OF_ISA(simd_panels)
#define simd_direct OF_ISA(simd_direct)
#define simd_winograd OF_ISA(simd_winograd)

/* Whether products are left to OpenBLAS. */
#define SIMD_USES_BLAS (LANES == 4)

void simd_multiply(const struct product *product);

/* Turns [rows][columns] into [columns][rows]. */
void simd_transpose(const float *from, float *to, int rows, int columns);

/* Returns the patches under some output pixels, a row each: in x itself, or in the scratch. */
const float *simd_patches(const struct cpu_conv *conv, int first, int count);

/* Gives the result of mix_forward. */
void simd_mix(const struct nn_call *call);

/* The start of a convolution's backward pass, on some rows of its output: takes dy back through
 * the ReLU, in place, and hands it to the bias and to the residual. */
void simd_settle(const struct cpu_conv *conv, int first, int count);

/* These are the members of struct cpu_isa. */
void simd_drain(float *terms, double *sums, size_t count);
void simd_merge(double *terms, double *sums, size_t count);
void simd_round(double *sums, float *totals, size_t count);
void simd_optimise(const struct nn_layer *layer, const struct nn_update *update,
                   float *const blocks[NN_BLOCK_COUNT], float *scratch);
extern const struct cpu_method simd_direct, simd_winograd, simd_panels;

/* Quicker forms of portable kernels. */
void simd_view(const struct nn_call *call, float *scratch);
void simd_attend_forward(const struct nn_call *call, float *scratch);
void simd_attend_backward(const struct nn_call *call, float *scratch);
void simd_norm_forward(const struct nn_call *call);
void simd_norm_backward(const struct nn_call *call);

#endif
