#include "workers/nn/cpu/plan.h"

/* A stretch of the arena, in use from one moment to another. */
struct lease {
    int first, last;
    size_t size, *offset;
};

static bool suits_winograd(const struct nn_graph *graph, const struct nn_op *op)
{
    const struct nn_layer *layer = &graph->layers[op->conv.layer];
    return (layer->kernel == 3 || layer->kernel == 5) && op->conv.stride == 1 &&
           layer->inputs >= 16;
}

static void plan_layer(struct cpu_plan *plan, int index)
{
    const struct nn_graph *graph = plan->graph;
    const struct nn_layer *layer = &graph->layers[index];
    struct cpu_layer *planned = &plan->layers[index];
    planned->first_use = graph->op_count;
    bool winograd = true;
    for (int i = graph->op_count - 1; i >= 0; i--) {
        const struct nn_op *op = &graph->ops[i];
        if (op->kind != NN_CONV || op->conv.layer != index)
            continue;
        planned->first_use = i;
        planned->reversed |= graph->tensors[op->in[0]].has_gradient;
        winograd &= suits_winograd(graph, op);
    }
    enum cpu_method_kind method =
        winograd && planned->first_use < graph->op_count ? CPU_WINOGRAD : CPU_DIRECT;
    if (graph->frozen && method == CPU_DIRECT)
        method = CPU_PANELS;
    /* Wide filters come from main memory, so several images share each reading of them. */
    if (graph->frozen && method == CPU_WINOGRAD && !plan->isa->uses_blas)
        plan->inference.span = NN_GRAIN;
    planned->method = plan->isa->methods[method];
    planned->filter = plan->filters_size;
    planned->bias = planned->filter + cpu_filter_size(method, layer);
    plan->filters_size = planned->bias + cpu_padded(layer->outputs);
    plan->scratch_size = MAX(plan->scratch_size, cpu_scratch_size(method, layer));
    plan->scratch_size = MAX(plan->scratch_size, cpu_optimiser_scratch(layer));
}

static int compare_starts(const void *a, const void *b)
{
    const struct lease *left = a, *right = b;
    return left->first != right->first
               ? left->first - right->first
               : (left->offset > right->offset) - (left->offset < right->offset);
}

/* Gives each lease, in order of time, the lowest place that is free. Returns the size needed. */
static size_t place(struct lease *leases, int count)
{
    qsort(leases, count, sizeof *leases, compare_starts);
    size_t size = 0;
    for (const struct lease *next = leases; next < leases + count; next++) {
        size_t offset = 0;
        for (const struct lease *held = leases; held < next;) {
            bool clashes = held->last >= next->first && *held->offset < offset + next->size &&
                           offset < *held->offset + held->size;
            offset = clashes ? *held->offset + held->size : offset;
            held = clashes ? leases : held + 1;
        }
        *next->offset = offset;
        size = MAX(size, offset + next->size);
    }
    return size;
}

static void extend(struct lease *lease, int moment)
{
    lease->first = MIN(lease->first, moment);
    lease->last = MAX(lease->last, moment);
}

static void lay_out(struct cpu_layout *layout, const struct nn_graph *graph, bool training)
{
    struct lease leases[2 * NN_MAX_TENSORS] = {0};
    struct lease *values = leases, *gradients = leases + graph->tensor_count;
    for (int t = 0; t < graph->tensor_count; t++) {
        /* The view writes one float too many. */
        size_t size = cpu_padded((size_t)nn_size(graph->tensors[t].shape) * layout->span + 1);
        values[t] = (struct lease){INT_MAX, -1, size, &layout->values[t]};
        gradients[t] = (struct lease){INT_MAX, -1, size, &layout->gradients[t]};
    }
    for (int i = 0; i < (training ? graph->op_count : graph->inference_ops); i++)
        for (int port = 0; port < 2 * NN_PORTS; port++) {
            const struct nn_op *op = &graph->ops[i];
            int t = port < NN_PORTS ? op->in[port] : op->out[port - NN_PORTS];
            if (t == NN_NONE)
                continue;
            extend(&values[t], i);
            if (training)
                extend(&values[t], cpu_backward_moment(graph, i));
            if (training && graph->tensors[t].has_gradient)
                extend(&gradients[t], nn_is_loss(op->kind) ? i : cpu_backward_moment(graph, i));
        }
    for (int t = 0; t < graph->tensor_count; t++)
        layout->first_touch[t] = gradients[t].first;
    int count = 0;
    for (int i = 0; i < 2 * graph->tensor_count; i++)
        if (leases[i].last >= 0)
            leases[count++] = leases[i];
    layout->size = place(leases, count);
}

/* Two images at a time use each filter twice while it is in the cache, which pays as long as their
 * tensors fit there too. OpenBLAS may round a row according to its place in a matrix. */
static int training_span(const struct cpu_plan *plan)
{
    enum { MOST_CACHED = 1 << 18 };
    bool small = true;
    for (int t = 0; t < plan->graph->tensor_count; t++)
        small &= nn_size(plan->graph->tensors[t].shape) <= MOST_CACHED;
    return small && !plan->isa->uses_blas ? 2 : 1;
}

void cpu_plan_make(struct cpu_plan *plan, const struct nn_graph *graph, const struct cpu_isa *isa)
{
    *plan = (struct cpu_plan){.graph = graph, .isa = isa};
    for (const struct nn_op *op = graph->ops; op < graph->ops + graph->op_count; op++)
        plan->scratch_size = MAX(plan->scratch_size, cpu_kernel_scratch(graph, op));
    for (int i = 0; i < graph->layer_count; i++)
        plan_layer(plan, i);
    plan->training.span = training_span(plan);
    plan->inference.span = MAX(plan->inference.span, 1);
    lay_out(&plan->training, graph, true);
    lay_out(&plan->inference, graph, false);
}
