#include "workers/perception/model.h"

#include <string.h>

#include "workers/nn/build.h"
#include "workers/nn/ops/update.h"
#include "workers/nn/tensor_file.h"
#include "workers/perception/world.h"

static struct model *create_blank(const struct recipe *recipe, const struct schema *schema,
                                  int most_objects, GError **error)
{
    g_autoptr(Model) model = g_new0(struct model, 1);
    model->recipe = *recipe;
    model->schema = schema_ref(schema);
    struct backbone_options options = recipe_backbone_options(recipe);
    if (*recipe->backbone && !(model->backbone = backbone_open(recipe->backbone, options, error)))
        return NULL;
    struct backbone_shape features =
        model->backbone ? backbone_shape(model->backbone) : (struct backbone_shape){0};
    if (!network_build(recipe, schema, features, most_objects, &model->network, error))
        return NULL;
    model->weights = g_new0(float, model->network.graph.parameter_count);
    model->world = g_new0(float, world_size(schema));
    for (int c = 0; c <= schema->concept_count; c++)
        model->scales[c].spread = 1;
    return g_steal_pointer(&model);
}

struct model *model_create(const struct recipe *recipe, const struct schema *schema,
                           int most_objects, uint64_t seed, GError **error)
{
    struct model *model = create_blank(recipe, schema, most_objects, error);
    if (model)
        nn_initialise(&model->network.graph, seed, model->weights);
    return model;
}

void model_destroy(struct model *model)
{
    if (!model)
        return;
    backbone_close(model->backbone);
    schema_unref(model->schema);
    g_free(model->weights);
    g_free(model->world);
    g_free(model);
}

/* One tensor of the file. */
struct part {
    char name[48];
    int shape[5];
    float *values;
};

static GArray *list_parts(const struct model *model)
{
    const struct nn_graph *graph = &model->network.graph;
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(struct part));
    for (const struct nn_layer *l = graph->layers; l < graph->layers + graph->layer_count; l++) {
        struct part pair[] = {
            {"", {l->kernel, l->kernel, l->inputs, l->outputs}, model->weights + l->weights},
            {"", {l->outputs}, model->weights + l->bias}};
        g_snprintf(pair[0].name, sizeof pair[0].name, "%s.weight", l->name);
        g_snprintf(pair[1].name, sizeof pair[1].name, "%s.bias", l->name);
        g_array_append_vals(parts, pair, 2);
    }
    struct part rest[] = {{"scales", {model->schema->concept_count + 1, 2}, (float *)model->scales},
                          {"world", {(int)world_size(model->schema)}, model->world}};
    return g_array_append_vals(parts, rest, rest[1].shape[0] ? 2 : 1);
}

bool model_save(const struct model *model, const char *path, GError **error)
{
    g_autoptr(TensorFile) file = tensor_file_create();
    g_autoptr(GArray) parts = list_parts(model);
    tensor_file_add_note(file, "groundwork_model", json_integer(MODEL_FORMAT));
    tensor_file_add_note(file, "schema", schema_to_json(model->schema));
    tensor_file_add_note(file, "settings", settings_dump(recipe_settings, &model->recipe));
    if (model->backbone)
        tensor_file_add_note(file, "backbone", json_string(backbone_hash(model->backbone).text));
    for (guint i = 0; i < parts->len; i++) {
        const struct part *part = &g_array_index(parts, struct part, i);
        tensor_file_add(file, part->name, part->shape, part->values);
    }
    return tensor_file_write(file, path, error);
}

static bool read_part(const struct tensor_file *file, const struct part *part, GError **error)
{
    size_t count = 1;
    for (const int *extent = part->shape; *extent; extent++)
        count *= *extent;
    if (!tensor_file_get(file, part->name, part->values, count, error))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!isfinite(part->values[i]))
            return error_input(error, "tensor '%s' holds a value that is not finite", part->name);
    return true;
}

static struct model *read_model(const struct tensor_file *file, GError **error)
{
    g_autoptr(json_t) format = tensor_file_note(file, "groundwork_model");
    g_autoptr(json_t) settings = tensor_file_note(file, "settings");
    g_autoptr(json_t) concepts = tensor_file_note(file, "schema");
    if (json_integer_value(format) > MODEL_FORMAT) {
        error_input(error, "the model has format %lld, which needs a newer Groundwork",
                    json_integer_value(format));
        return NULL;
    }
    if (json_integer_value(format) != MODEL_FORMAT || !json_is_object(settings)) {
        error_input(error, "not a Groundwork model");
        return NULL;
    }
    struct recipe recipe;
    g_autoptr(Schema) schema = schema_from_json(concepts, error);
    if (!schema || !recipe_load(settings, &recipe, error))
        return NULL;
    g_autoptr(Model) model = create_blank(&recipe, schema, 0, error);
    if (!model)
        return NULL;
    g_autoptr(json_t) trained_on = tensor_file_note(file, "backbone");
    if (model->backbone &&
        g_strcmp0(json_string_value(trained_on), backbone_hash(model->backbone).text) != 0) {
        error_input(error, "the weights of %s are not those that the model was trained on",
                    recipe.backbone);
        return NULL;
    }
    g_autoptr(GArray) parts = list_parts(model);
    for (guint i = 0; i < parts->len; i++)
        if (!read_part(file, &g_array_index(parts, struct part, i), error))
            return NULL;
    return g_steal_pointer(&model);
}

struct model *model_load(const char *path, GError **error)
{
    g_autoptr(TensorFile) file = tensor_file_read(path, error);
    struct model *model = file ? read_model(file, error) : NULL;
    if (file && !model)
        g_prefix_error(error, "%s: ", path);
    return model;
}

static const struct nn_layer *find_like(const struct nn_graph *graph, const struct nn_layer *like)
{
    for (const struct nn_layer *l = graph->layers; l < graph->layers + graph->layer_count; l++)
        if (strcmp(l->name, like->name) == 0 && l->kernel == like->kernel &&
            l->inputs == like->inputs && l->outputs == like->outputs)
            return l;
    return NULL;
}

bool model_adopt(struct model *model, const struct model *source, GError **error)
{
    const struct nn_graph *graph = &model->network.graph;
    bool same_concepts = schema_equal(model->schema, source->schema);
    for (int i = 0; i < graph->op_count; i++) {
        if (graph->ops[i].kind != NN_CONV)
            continue;
        const struct nn_layer *layer = &graph->layers[graph->ops[i].conv.layer];
        if (!same_concepts && network_is_head(layer))
            continue;
        const struct nn_layer *from = find_like(&source->network.graph, layer);
        if (!from && i < graph->inference_ops && !network_is_head(layer))
            return error_input(error,
                               "its network has no layer '%s' of the size that these "
                               "settings ask for",
                               layer->name);
        if (!from)
            continue;
        memcpy(model->weights + layer->weights, source->weights + from->weights,
               sizeof(float) * nn_layer_rows(layer) * layer->outputs);
        memcpy(model->weights + layer->bias, source->weights + from->bias,
               sizeof(float) * layer->outputs);
    }
    return true;
}
