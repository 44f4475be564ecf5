#include "tests/support/describe.h"

#include "workers/perception/loss_curve.h"

static const char *const kind_names[] = {[NN_CONV] = "conv",
                                         [NN_VIEW] = "view",
                                         [NN_GRID] = "grid",
                                         [NN_NOISE] = "noise",
                                         [NN_NORM] = "norm",
                                         [NN_PICK] = "pick",
                                         [NN_ATTEND] = "attend",
                                         [NN_GRU] = "gru",
                                         [NN_SAMPLE] = "sample",
                                         [NN_BROADCAST] = "broadcast",
                                         [NN_HEAT_LOSS] = "heat_loss",
                                         [NN_SET_LOSS] = "set_loss",
                                         [NN_IMAGE_LOSS] = "image_loss"};

static json_t *integers(const int *values, int count)
{
    json_t *list = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(list, json_integer(values[i]));
    return list;
}

static json_t *reals(const float *values, int count)
{
    json_t *list = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(list, json_real(values[i]));
    return list;
}

static json_t *settings_of(const struct nn_op *op)
{
    switch (op->kind) {
    case NN_CONV:
        return json_pack("{si si si sb}", "layer", op->conv.layer, "stride", op->conv.stride, "pad",
                         op->conv.pad, "relu", op->conv.relu);
    case NN_VIEW:
        return json_pack("{si}", "fold", op->view.fold);
    case NN_PICK:
        return json_pack("{sf}", "radius", op->pick.radius);
    case NN_ATTEND:
        return json_pack("{si sf}", "reach", op->attend.reach, "spread", op->attend.spread);
    case NN_SAMPLE:
        return json_pack("{si}", "latent", op->sample.latent);
    case NN_HEAT_LOSS:
        return json_pack("{sf sf}", "weight", op->heat.weight, "spread", op->heat.spread);
    case NN_SET_LOSS:
        return json_pack("{sf sf sf so sf sf sb}", "concepts", op->set.concepts, "position",
                         op->set.position, "presence", op->set.presence, "cells",
                         reals(op->set.cells, 2), "gate", op->set.gate, "smoothing",
                         op->set.smoothing, "huber", op->set.huber);
    case NN_IMAGE_LOSS:
        return json_pack("{sf si}", "weight", op->image.weight, "fold", op->image.fold);
    default:
        return json_object();
    }
}

static json_t *describe_op(const struct nn_op *op)
{
    json_t *described = settings_of(op);
    json_object_update_new(described, json_pack("{ss so so}", "kind", kind_names[op->kind], "in",
                                                integers(op->in, NN_PORTS), "out",
                                                integers(op->out, NN_PORTS)));
    return described;
}

static json_t *describe_layer(const struct nn_layer *layer)
{
    return json_pack("{ss si si si sI sI si sb}", "name", layer->name, "kernel", layer->kernel,
                     "inputs", layer->inputs, "outputs", layer->outputs, "weights",
                     (json_int_t)layer->weights, "bias", (json_int_t)layer->bias, "blocks",
                     layer->blocks, "muon", layer->muon);
}

bool describe_covers(const struct nn_graph *graph)
{
    for (const struct nn_op *op = graph->ops; op < graph->ops + graph->op_count; op++)
        if (op->kind >= G_N_ELEMENTS(kind_names) || !kind_names[op->kind])
            return false;
    return true;
}

json_t *describe_graph(const struct nn_graph *graph)
{
    json_t *shapes = json_array(), *ops = json_array(), *layers = json_array();
    json_t *widths = json_array();
    for (int i = 0; i < graph->heads.count; i++)
        json_array_append_new(widths, json_integer(graph->heads.widths[i]));
    for (int i = 0; i < graph->tensor_count; i++) {
        struct nn_shape shape = graph->tensors[i].shape;
        json_array_append_new(
            shapes, json_pack("[iiii]", shape.planes, shape.height, shape.width, shape.channels));
    }
    for (int i = 0; i < graph->op_count; i++)
        json_array_append_new(ops, describe_op(&graph->ops[i]));
    for (int i = 0; i < graph->layer_count; i++)
        json_array_append_new(layers, describe_layer(&graph->layers[i]));
    return json_pack("{si si so si si so so so}", "width", graph->image_width, "height",
                     graph->image_height, "heads", widths, "head_stride", graph->heads.stride,
                     "inference_ops", graph->inference_ops, "shapes", shapes, "ops", ops, "layers",
                     layers);
}

static json_t *describe_sample(const struct nn_sample *sample)
{
    json_t *patches = json_array();
    for (const struct nn_patch *p = sample->patches; p < sample->patches + sample->patch_count; p++)
        json_array_append_new(patches, json_pack("[iiii o]", p->left, p->top, p->right, p->bottom,
                                                 reals(p->colour, 3)));
    return json_pack("{so si so so so so so si sf sf sf}", "key",
                     json_sprintf("%" G_GUINT64_FORMAT, sample->key), "image", (int)sample->image,
                     "scale", reals(sample->scale, 2), "shift", reals(sample->shift, 2), "gain",
                     reals(sample->gain, 3), "offset", reals(sample->offset, 3), "patches", patches,
                     "target_count", sample->target_count, "weight", sample->weight, "label_weight",
                     sample->label_weight, "kl_weight", sample->kl_weight);
}

json_t *describe_samples(const struct batch *batch)
{
    json_t *samples = json_array();
    for (int i = 0; i < batch->count; i++)
        json_array_append_new(samples, describe_sample(&batch->samples[i]));
    return samples;
}

json_t *describe_update(const struct nn_update *update)
{
    return json_pack("{sf sf sf sf sf sf sf}", "adam_rate", update->adam_rate, "muon_rate",
                     update->muon_rate, "weight_decay", update->weight_decay, "beta1",
                     update->beta1, "beta2", update->beta2, "muon_beta", update->muon_beta,
                     "averaging", update->averaging);
}

json_t *describe_losses(const double losses[NN_LOSS_COUNT])
{
    json_t *described = json_object();
    for (int i = 0; i < NN_LOSS_COUNT; i++)
        json_object_set_new(described, loss_curve_terms[i],
                            isfinite(losses[i]) ? json_real(losses[i]) : json_null());
    return described;
}
