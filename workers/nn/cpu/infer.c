/* Inference: workers take images as they become free. */
#include "workers/nn/cpu/state.h"

struct request {
    const struct nn_sample *samples;
    size_t count;
    const struct nn_output *outputs;
    int output_count;
};

/* Copies out what `op` has just made, before its memory is reused. */
static void fetch_outputs(const struct cpu_pass *pass, const struct nn_op *op,
                          const struct request *request, size_t first)
{
    for (int i = 0; i < request->output_count; i++) {
        const struct nn_output *output = &request->outputs[i];
        size_t size = nn_size(pass->plan->graph->tensors[output->tensor].shape);
        for (int port = 0; port < NN_PORTS; port++)
            if (op->out[port] == output->tensor)
                memcpy(output->values + first * size, cpu_pass_values(pass, output->tensor),
                       pass->count * size * sizeof(float));
    }
}

static void infer_span(struct cpu_engine *engine, struct cpu_worker *worker, size_t index,
                       void *job)
{
    const struct request *request = job;
    const struct nn_graph *graph = engine->plan.graph;
    size_t span = engine->plan.inference.span, first = index * span;
    struct cpu_pass pass = cpu_begin_pass(engine, worker, request->samples + first,
                                          (int)MIN(span, request->count - first), false);
    for (int op = 0; op < graph->inference_ops; op++) {
        cpu_pass_run(&pass, op, false);
        fetch_outputs(&pass, &graph->ops[op], request, first);
        cpu_profile_charge(&worker->profile, op, CPU_INFERENCE);
    }
    worker->profile.images[CPU_INFERENCE] += pass.count;
}

static void prepare_layer(struct cpu_engine *engine, struct cpu_worker *worker, size_t layer,
                          void *job)
{
    (void)job;
    if (engine->plan.layers[layer].first_use < engine->plan.graph->inference_ops)
        cpu_make_filters(engine, worker, (int)layer, NN_AVERAGE);
    cpu_profile_charge(&worker->profile, CPU_PREPARE, CPU_INFERENCE);
}

void cpu_infer(struct cpu_engine *engine, const struct nn_sample *samples, size_t count,
               const struct nn_output *outputs, int output_count)
{
    struct request request = {samples, count, outputs, output_count};
    size_t span = engine->plan.inference.span, spans = (count + span - 1) / span;
    int workers = spans > 1 ? engine->worker_count : 1;
    if (!engine->average_filters_fresh)
        cpu_share(engine, workers, engine->plan.graph->layer_count, prepare_layer, NULL);
    engine->average_filters_fresh = true;
    cpu_share(engine, workers, spans, infer_span, &request);
}
