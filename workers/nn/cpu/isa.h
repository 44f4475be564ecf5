/* The kernels in simd/, which exist once for each instruction set, and the choice among them. */
#ifndef WORKERS_NN_CPU_ISA_H
#define WORKERS_NN_CPU_ISA_H

#include "workers/nn/cpu/conv.h"
#include "workers/nn/ops/team.h"
#include "workers/nn/ops/update.h"

/* Names an instruction set to use in place of the best one. */
#define CPU_ISA_VARIABLE "GROUNDWORK_ISA"

struct cpu_isa {
    const char *name;
    bool uses_blas;
    const struct cpu_method *methods[CPU_METHODS];
    void (*run)(const struct nn_call *call, bool backward, float *scratch); /* all but NN_CONV */
    void (*drain)(float *terms, double *sums, size_t count); /* adds the terms and zeroes them */
    /* One step of the optimiser on one layer's part of the blocks. */
    void (*optimise)(const struct nn_layer *layer, const struct nn_update *update,
                     float *const blocks[NN_BLOCK_COUNT], float *scratch);
    /* Rounds the sums into `totals` and zeroes them. */
    void (*round)(double *sums, float *totals, size_t count);
    void (*merge)(double *terms, double *sums, size_t count); /* as `drain` */
};

/* Floats of scratch for `optimise`. */
static inline size_t cpu_optimiser_scratch(const struct nn_layer *layer)
{
    size_t rows = nn_layer_rows(layer), side = MIN(rows, (size_t)layer->outputs);
    return layer->muon ? 2 * cpu_padded(rows * layer->outputs) + 4 * cpu_padded(side * side) : 0;
}

/* The view needs a row of scratch for each row of a cell, and one more. */
static inline size_t cpu_view_pitch(size_t width)
{
    return cpu_padded(3 * width) + CPU_SLACK;
}

/* Floats of scratch for `run`. */
static inline size_t cpu_kernel_scratch(const struct nn_graph *graph, const struct nn_op *op)
{
    if (op->kind == NN_VIEW)
        return (op->view.fold + 1) * cpu_view_pitch(graph->image_width);
    if (op->kind == NN_ATTEND)
        return nn_rows(graph->tensors[op->in[0]].shape) +
               2 * (size_t)nn_size(graph->tensors[op->out[1]].shape);
    return 0;
}

extern const struct cpu_isa cpu_isa_baseline, cpu_isa_avx2, cpu_isa_avx512;

/* Returns NULL when CPU_ISA_VARIABLE names a set that this processor lacks, or when the set needs
 * OpenBLAS and it is missing. */
const struct cpu_isa *cpu_isa_choose(GError **error);

/* Makes this thread treat denormal numbers, which are very slow, as zero. Returns the mode to give
 * to cpu_restore_denormals. */
uint64_t cpu_flush_denormals(void);
void cpu_restore_denormals(uint64_t mode);

#endif
