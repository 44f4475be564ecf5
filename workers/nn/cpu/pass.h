/* Takes a few images through a graph, one operation at a time, on one thread. */
#ifndef WORKERS_NN_CPU_PASS_H
#define WORKERS_NN_CPU_PASS_H

#include "workers/nn/cpu/plan.h"

struct cpu_pass {
    const struct cpu_plan *plan;
    bool training;
    const float *filters, *reverse_filters;
    float *arena, *scratch, *d_filters; /* the thread's own */

    int count; /* of images: at most the layout's span */
    const struct nn_sample *samples;
    const float *targets;
    const uint8_t *rgb[NN_GRAIN];
    float losses[NN_GRAIN][NN_LOSS_COUNT];
};

void cpu_pass_run(struct cpu_pass *pass, int op, bool backward);

/* A tensor's values, which last until its last reader has run. */
float *cpu_pass_values(const struct cpu_pass *pass, int tensor);

#endif
