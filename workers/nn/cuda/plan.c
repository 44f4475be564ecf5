/* The view and the large convolutions are launches of their own, and each run of other operations
 * between them is a chain. These follow one another; weight gradients branch off (learn.h). */
#include "workers/nn/cuda/plan.h"

#include "workers/nn/cuda/cut.h"
#include "workers/nn/cuda/learn.h"

struct planner {
    const struct gpu_store *store;
    const struct nn_graph *graph;
    struct gpu_schedule *schedule;
    struct gpu_learner *learner; /* NULL in inference */
    int last;                    /* the latest launch */
    int task_count;              /* in the chain that has not been launched yet */
    struct gpu_task tasks[GPU_CHAIN_TASKS];
};

static void append(struct planner *planner, struct gpu_launch launch)
{
    launch.starts_early = launch.urgent = true;
    planner->last = gpu_schedule_add(planner->schedule, launch, planner->last);
}

static bool is_frozen(const struct gpu_task *task)
{
    return task->kind == GPU_TASK_FORWARD && task->call.op.kind >= NN_OP_KINDS;
}

static void end_chain(struct planner *planner)
{
    if (planner->task_count == 0)
        return;
    const struct gpu_store *store = planner->store;
    size_t bytes = planner->task_count * sizeof *planner->tasks;
    struct gpu_launch launch = {
        .kernel = gpu_chain_kernel(is_frozen(planner->tasks)),
        .grid = {store->images, 1, 1},
        .threads = GPU_CHAIN_THREADS,
        .shared = GPU_CHAIN_SCRATCH + bytes,
        .arguments.chain = {.tasks = gpu_duplicate(store->gpu, planner->tasks, bytes),
                            .count = planner->task_count,
                            .heads = planner->graph->heads,
                            .target_floats = planner->graph->max_targets *
                                             nn_target_width(&planner->graph->heads),
                            .losses = planner->learner ? store->losses : NULL}};
    append(planner, launch);
    planner->task_count = 0;
}

static void add_task(struct planner *planner, struct gpu_task task)
{
    if (planner->task_count == GPU_CHAIN_TASKS || is_frozen(&task) != is_frozen(planner->tasks))
        end_chain(planner);
    planner->tasks[planner->task_count++] = task;
}

static void add_launch(struct planner *planner, struct gpu_launch launch)
{
    end_chain(planner);
    int before = planner->last;
    append(planner, launch);
    if (planner->learner)
        gpu_learner_flush(planner->learner, before);
}

static void add_view(struct planner *planner, const struct nn_op *op)
{
    struct nn_shape shape = planner->graph->tensors[op->out[0]].shape;
    int area = op->view.fold * op->view.fold;
    add_launch(planner,
               (struct gpu_launch){.kernel = gpu_view_kernel(),
                                   .grid = {gpu_ceiling(shape.width * area, GPU_VIEW_THREADS),
                                            shape.height, planner->store->images},
                                   .threads = GPU_VIEW_THREADS,
                                   .arguments.view = {*op, shape, gpu_divisor_of(op->view.fold),
                                                      gpu_divisor_of(area),
                                                      planner->store->values[op->out[0]]}});
}

static struct gpu_port port_of(const struct gpu_store *store, int tensor)
{
    if (tensor == NN_NONE)
        return (struct gpu_port){0};
    const struct nn_tensor *about = &store->graph->tensors[tensor];
    return (struct gpu_port){about->shape, store->values[tensor], store->gradients[tensor],
                             gpu_tensor_bytes(about)};
}

static void add_call(struct planner *planner, const struct nn_op *op, enum gpu_task_kind kind)
{
    struct gpu_task task = {.kind = kind, .call.op = *op};
    for (int i = 0; i < NN_PORTS; i++) {
        task.call.in[i] = port_of(planner->store, op->in[i]);
        task.call.out[i] = port_of(planner->store, op->out[i]);
    }
    add_task(planner, task);
}

/* Adds a pass of a convolution or, when the product has no inputs, work on its output's rows. */
static void add_product(struct planner *planner, const struct nn_op *op, bool backward,
                        struct gpu_product product)
{
    const struct gpu_store *store = planner->store;
    int rows = nn_rows(planner->graph->tensors[op->out[0]].shape);
    if (store->layers[op->conv.layer].chained)
        add_task(planner,
                 (struct gpu_task){.kind = GPU_TASK_PRODUCT, .rows = rows, .product = product});
    else if (product.inputs == 0)
        add_launch(planner, gpu_rows_launch(store->gpu, store->images * rows, product));
    else
        add_launch(planner, gpu_conv_launch(store->gpu, planner->graph, op, store->images, backward,
                                            product));
}

static void forward_conv(struct planner *planner, const struct nn_op *op)
{
    const struct gpu_store *store = planner->store;
    const struct gpu_layer *owner = &store->layers[op->conv.layer];
    add_product(
        planner, op, false,
        (struct gpu_product){.in = store->values[op->in[0]],
                             .weights = planner->learner ? owner->forward : owner->average,
                             .bias = store->blocks[planner->learner ? NN_WEIGHTS : NN_AVERAGE] +
                                     owner->layer.bias,
                             .addends = {op->in[1] == NN_NONE ? NULL : store->values[op->in[1]]},
                             .out = store->values[op->out[0]],
                             .inputs = owner->layer.inputs,
                             .outputs = owner->layer.outputs,
                             .relu = op->conv.relu});
}

static void forward(struct planner *planner, int op_count)
{
    for (const struct nn_op *op = planner->graph->ops; op < planner->graph->ops + op_count; op++) {
        if (op->kind == NN_CONV)
            forward_conv(planner, op);
        else if (op->kind == NN_VIEW)
            add_view(planner, op);
        else
            add_call(planner, op, GPU_TASK_FORWARD);
    }
}

/* Sources and frozen copies have nothing to pass back, and losses have done so already. */
static bool has_backward(const struct nn_op *op)
{
    return op->in[0] != NN_NONE && op->kind != NN_FREEZE && !nn_is_loss(op->kind);
}

/* The operation that is the last to add to a tensor's gradient, or NULL. */
static const struct nn_op *last_writer(const struct nn_graph *graph, int tensor)
{
    for (const struct nn_op *op = graph->ops; op < graph->ops + graph->op_count; op++)
        for (int i = 0; i < NN_PORTS; i++)
            if (op->in[i] == tensor && has_backward(op))
                return op;
    return NULL;
}

/* A gradient passes back through a ReLU as its last share is written, if a convolution writes it.
 * Returns the mask with which `op` must do so, or NULL. */
static const gpu_value *relu_mask(const struct planner *planner, const struct nn_op *op, int tensor)
{
    const struct nn_op *maker = planner->graph->ops;
    while (maker < op && maker->out[0] != tensor)
        maker++;
    bool masks =
        maker->kind == NN_CONV && maker->conv.relu && last_writer(planner->graph, tensor) == op;
    return masks ? planner->store->values[tensor] : NULL;
}

static void backward_conv(struct planner *planner, const struct nn_op *op)
{
    const struct gpu_store *store = planner->store;
    const struct gpu_layer *owner = &store->layers[op->conv.layer];
    int x = op->in[0], residual = op->in[1], y = op->out[0], outputs = owner->layer.outputs;
    gpu_value *dx = store->gradients[x], *dy = store->gradients[y];
    gpu_value *d_residual = residual == NN_NONE ? NULL : store->gradients[residual];

    const struct nn_op *writer = last_writer(planner->graph, y);
    if (op->conv.relu && (!writer || writer->kind != NN_CONV))
        add_product(planner, op, true,
                    (struct gpu_product){
                        .addends = {dy}, .mask = store->values[y], .out = dy, .outputs = outputs});
    gpu_learner_add(planner->learner, op);
    if (d_residual && residual != x)
        add_product(
            planner, op, true,
            (struct gpu_product){.addends = {dy, op->conv.adds_to_residual ? d_residual : NULL},
                                 .mask = relu_mask(planner, op, residual),
                                 .out = d_residual,
                                 .outputs = outputs});
    bool adds = residual == x ? op->conv.adds_to_residual : op->conv.adds_to_input;
    if (dx)
        add_product(planner, op, true,
                    (struct gpu_product){.in = dy,
                                         .weights = owner->backward,
                                         .addends = {residual == x ? dy : NULL, adds ? dx : NULL},
                                         .mask = relu_mask(planner, op, x),
                                         .out = dx,
                                         .inputs = outputs,
                                         .outputs = owner->layer.inputs});
}

static struct planner *planner_create(const struct gpu_store *store)
{
    struct planner *planner = g_new0(struct planner, 1);
    planner->store = store;
    planner->graph = store->graph;
    planner->schedule = gpu_schedule_create();
    planner->last = NN_NONE;
    return planner;
}

struct gpu_schedule *gpu_plan_training(const struct gpu_store *store, bool updates)
{
    g_autofree struct planner *planner = planner_create(store);
    planner->learner = gpu_learner_create(store, planner->schedule, updates);
    forward(planner, store->graph->op_count);
    for (int i = store->graph->op_count - 1; i >= 0; i--) {
        const struct nn_op *op = &store->graph->ops[i];
        if (op->kind == NN_CONV)
            backward_conv(planner, op);
        else if (has_backward(op))
            add_call(planner, op, GPU_TASK_BACKWARD);
    }
    end_chain(planner);
    gpu_learner_finish(planner->learner, planner->last);
    return planner->schedule;
}

struct gpu_schedule *gpu_plan_inference(const struct gpu_store *store)
{
    g_autofree struct planner *planner = planner_create(store);
    forward(planner, store->graph->inference_ops);
    end_chain(planner);
    return planner->schedule;
}
