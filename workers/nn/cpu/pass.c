#include "workers/nn/cpu/pass.h"

float *cpu_pass_values(const struct cpu_pass *pass, int tensor)
{
    const struct cpu_layout *layout =
        pass->training ? &pass->plan->training : &pass->plan->inference;
    return tensor == NN_NONE ? NULL : pass->arena + layout->values[tensor];
}

static float *gradient_of(const struct cpu_pass *pass, int tensor)
{
    if (tensor == NN_NONE || !pass->training || !pass->plan->graph->tensors[tensor].has_gradient)
        return NULL;
    return pass->arena + pass->plan->training.gradients[tensor];
}

/* Zeroes those gradients that begin at this moment and will be added to. */
static void clear_gradients(const struct cpu_pass *pass, const int tensors[NN_PORTS], int moment)
{
    for (int port = 0; port < NN_PORTS; port++) {
        int t = tensors[port];
        if (t == NN_NONE || pass->plan->training.first_touch[t] != moment)
            continue;
        const struct nn_tensor *tensor = &pass->plan->graph->tensors[t];
        if (tensor->cleared)
            memset(gradient_of(pass, t), 0, sizeof(float) * pass->count * nn_size(tensor->shape));
    }
}

static void run_convolution(const struct cpu_pass *pass, const struct nn_op *op, bool backward)
{
    const struct nn_graph *graph = pass->plan->graph;
    const struct cpu_layer *layer = &pass->plan->layers[op->conv.layer];
    struct cpu_conv conv = {
        .settings = op->conv,
        .kernel = graph->layers[op->conv.layer].kernel,
        .in = graph->tensors[op->in[0]].shape,
        .out = graph->tensors[op->out[0]].shape,
        .x = cpu_pass_values(pass, op->in[0]),
        .residual = cpu_pass_values(pass, op->in[1]),
        .filter = pass->filters + layer->filter,
        .bias = pass->filters + layer->bias,
        .y = cpu_pass_values(pass, op->out[0]),
        .scratch = pass->scratch,
    };
    conv.in.planes *= pass->count;
    conv.out.planes *= pass->count;
    if (!backward) {
        layer->method->forward(&conv);
        return;
    }
    conv.reverse = pass->reverse_filters + layer->filter;
    conv.dy = gradient_of(pass, op->out[0]);
    conv.dx = gradient_of(pass, op->in[0]);
    conv.d_residual = gradient_of(pass, op->in[1]);
    conv.d_filter = pass->d_filters + layer->filter;
    conv.d_bias = pass->d_filters + layer->bias;
    layer->method->backward(&conv);
}

static struct nn_port port_of(const struct cpu_pass *pass, int tensor, int image)
{
    if (tensor == NN_NONE)
        return (struct nn_port){0};
    struct nn_port port = {.shape = pass->plan->graph->tensors[tensor].shape};
    size_t offset = (size_t)image * nn_size(port.shape);
    float *gradient = gradient_of(pass, tensor);
    port.values = cpu_pass_values(pass, tensor) + offset;
    port.gradient = gradient ? gradient + offset : NULL;
    return port;
}

static void run_kernel(struct cpu_pass *pass, const struct nn_op *op, int image, bool backward)
{
    const struct nn_graph *graph = pass->plan->graph;
    struct nn_call call = {
        .op = op,
        .heads = &graph->heads,
        .sample = &pass->samples[image],
        .rgb = pass->rgb[image],
        .losses = pass->losses[image],
        .training = pass->training,
    };
    if (pass->targets)
        call.targets = pass->targets + image * graph->max_targets * nn_target_width(&graph->heads);
    for (int port = 0; port < NN_PORTS; port++) {
        call.in[port] = port_of(pass, op->in[port], image);
        call.out[port] = port_of(pass, op->out[port], image);
    }
    pass->plan->isa->run(&call, backward, pass->scratch);
}

void cpu_pass_run(struct cpu_pass *pass, int op, bool backward)
{
    const struct nn_op *operation = &pass->plan->graph->ops[op];
    if (pass->training) {
        int moment = backward ? cpu_backward_moment(pass->plan->graph, op) : op;
        clear_gradients(pass, operation->in, moment);
        clear_gradients(pass, operation->out, moment);
    }
    if (operation->kind == NN_CONV)
        run_convolution(pass, operation, backward);
    else
        for (int image = 0; image < pass->count; image++)
            run_kernel(pass, operation, image, backward);
}
