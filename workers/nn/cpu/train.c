/* A training step. Each worker takes whole grains through the graph and back. While the last grains
 * go back, the layers that every worker has finished are sent, in buckets, to be summed over ranks.
 */
#include "workers/nn/cpu/state.h"

/* A bucket closes once it has this many parameters. */
enum { BUCKET_SIZE = 1 << 15 };

struct step {
    const struct nn_sample *samples;
    const float *targets;
    const struct nn_update *update;
    int sent_from; /* the layers from this one on are with the reducer; worker 0's alone */
};

/* Moves the other workers' sums for some layers into those of worker 0. */
static void merge_workers(struct cpu_engine *engine, size_t begin, size_t end)
{
    for (int w = 1; w < engine->trainers; w++)
        engine->plan.isa->merge(engine->workers[w].sums + begin, engine->workers[0].sums + begin,
                                end - begin);
}

static void send_buckets(struct cpu_engine *engine, struct step *step)
{
    const struct nn_layer *layers = engine->plan.graph->layers;
    int ready_from = 0;
    for (int w = 0; w < engine->trainers; w++) {
        int from = engine->workers[w].summed_from;
        ready_from = MAX(ready_from, from);
    }
    for (int layer = step->sent_from - 1; layer >= ready_from; layer--) {
        size_t begin = layers[layer].weights, end = cpu_layer_end(&layers[step->sent_from - 1]);
        if (end - begin < BUCKET_SIZE && layer > 0)
            continue;
        merge_workers(engine, begin, end);
        engine->options.reducer->start(engine->workers[0].sums + begin, end - begin);
        step->sent_from = layer;
    }
}

/* Adds to the worker's sums the layers that no operation before `op` uses, last first, stopping at
 * the first that one does. `from` is the result of the call before. */
static int collect_layers(const struct cpu_plan *plan, struct cpu_worker *worker, int from, int op)
{
    for (; from > 0 && plan->layers[from - 1].first_use >= op; from--) {
        const struct nn_layer *layer = &plan->graph->layers[from - 1];
        const struct cpu_layer *planned = &plan->layers[from - 1];
        planned->method->collect(layer, worker->d_filters + planned->filter,
                                 worker->sums + layer->weights);
        plan->isa->drain(worker->d_filters + planned->bias, worker->sums + layer->bias,
                         layer->outputs);
        cpu_profile_charge(&worker->profile, CPU_COLLECT, CPU_BACKWARD);
    }
    return from;
}

static void go_forward(struct cpu_worker *worker, struct cpu_pass *pass)
{
    for (int op = 0; op < pass->plan->graph->op_count; op++) {
        cpu_pass_run(pass, op, false);
        cpu_profile_charge(&worker->profile, op, CPU_FORWARD);
    }
    for (int i = 0; i < pass->count; i++)
        for (int term = 0; term < NN_LOSS_COUNT; term++)
            worker->losses[term] += pass->losses[i][term];
    worker->profile.images[CPU_FORWARD] += pass->count;
    worker->profile.images[CPU_BACKWARD] += pass->count;
}

/* `step` is NULL unless these are the worker's last images. */
static void go_backward(struct cpu_engine *engine, struct cpu_worker *worker, struct cpu_pass *pass,
                        bool ends_grain, struct step *step)
{
    const struct nn_graph *graph = engine->plan.graph;
    int collected_from = graph->layer_count;
    for (int op = graph->op_count - 1; op >= 0; op--) {
        cpu_pass_run(pass, op, true);
        cpu_profile_charge(&worker->profile, op, CPU_BACKWARD);
        if (ends_grain)
            collected_from = collect_layers(&engine->plan, worker, collected_from, op);
        if (!step || !engine->options.reducer)
            continue;
        worker->summed_from = collected_from;
        if (worker == engine->workers) {
            send_buckets(engine, step);
            if (step->sent_from < graph->layer_count)
                engine->options.reducer->poll();
            cpu_profile_charge(&worker->profile, CPU_EXCHANGE, CPU_BACKWARD);
        }
    }
}

static void train_share(struct cpu_engine *engine, struct cpu_worker *worker, size_t share,
                        void *job)
{
    struct step *step = job;
    const struct nn_graph *graph = engine->plan.graph;
    int batch = engine->options.batch, grains = (batch + NN_GRAIN - 1) / NN_GRAIN;
    int begin = (int)share * grains / engine->trainers * NN_GRAIN;
    int end = MIN(batch, ((int)share + 1) * grains / engine->trainers * NN_GRAIN);
    for (int first = begin, next; first < end; first = next) {
        next = MIN(end, first + engine->plan.training.span);
        struct cpu_pass pass =
            cpu_begin_pass(engine, worker, step->samples + first, next - first, true);
        if (step->targets)
            pass.targets =
                step->targets + (size_t)first * graph->max_targets * nn_target_width(&graph->heads);
        go_forward(worker, &pass);
        go_backward(engine, worker, &pass, next == end || next % NN_GRAIN == 0,
                    next == end ? step : NULL);
    }
}

static void prepare_layer(struct cpu_engine *engine, struct cpu_worker *worker, size_t layer,
                          void *job)
{
    (void)job;
    cpu_make_filters(engine, worker, (int)layer, NN_WEIGHTS);
    cpu_profile_charge(&worker->profile, CPU_PREPARE, CPU_FORWARD);
}

static void update_layer(struct cpu_engine *engine, struct cpu_worker *worker, size_t index,
                         void *job)
{
    const struct step *step = job;
    const struct nn_layer *layer = &engine->plan.graph->layers[index];
    size_t begin = layer->weights, end = cpu_layer_end(layer);
    if (!engine->options.reducer)
        merge_workers(engine, begin, end);
    engine->plan.isa->round(engine->workers[0].sums + begin, engine->blocks[NN_GRADIENT] + begin,
                            end - begin);
    engine->plan.isa->optimise(layer, step->update, engine->blocks, worker->scratch);
    cpu_profile_charge(&worker->profile, CPU_OPTIMISE, CPU_BACKWARD);
    prepare_layer(engine, worker, index, NULL);
}

void cpu_train(struct cpu_engine *engine, const struct nn_sample *samples, const float *targets,
               const struct nn_update *update)
{
    int layers = engine->plan.graph->layer_count;
    struct step step = {samples, targets, update, layers};
    if (!engine->filters_fresh)
        cpu_share(engine, engine->worker_count, layers, prepare_layer, NULL);
    for (int w = 0; w < engine->trainers; w++)
        engine->workers[w].summed_from = layers;
    cpu_share(engine, engine->trainers, engine->trainers, train_share, &step);
    if (engine->options.reducer) {
        send_buckets(engine, &step);
        engine->options.reducer->finish();
        cpu_profile_charge(&engine->workers[0].profile, CPU_EXCHANGE, CPU_BACKWARD);
    }
    cpu_share(engine, engine->worker_count, layers, update_layer, &step);
    engine->filters_fresh = true;
    engine->average_filters_fresh = false;
}
