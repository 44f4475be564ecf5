/* One instruction set's table, and its copy of the portable kernels. */
#include "workers/nn/cpu/simd/simd.h"
#include "workers/nn/ops/kernels.h"

static void run(const struct nn_call *call, bool backward, float *scratch)
{
    if (call->op->kind == NN_VIEW && !backward)
        simd_view(call, scratch);
    else if (call->op->kind == NN_ATTEND)
        (backward ? simd_attend_backward : simd_attend_forward)(call, scratch);
    else if (call->op->kind == NN_NORM && call->in[0].shape.channels % LANES == 0)
        (backward ? simd_norm_backward : simd_norm_forward)(call);
    else if (call->op->kind == NN_MIX)
        simd_mix(call);
    else
        kernel_run(call, backward);
}

const struct cpu_isa OF_ISA(cpu_isa) = {
    .name = G_STRINGIFY(ISA),
    .uses_blas = SIMD_USES_BLAS,
    .methods =
        {[CPU_DIRECT] = &simd_direct, [CPU_WINOGRAD] = &simd_winograd, [CPU_PANELS] = &simd_panels},
    .run = run,
    .drain = simd_drain,
    .optimise = simd_optimise,
    .round = simd_round,
    .merge = simd_merge,
};
