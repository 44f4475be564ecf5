#include "workers/runtime/plan/observer.h"

#include <string.h>

#include "workers/perception/train.h"
#include "workers/runtime/plan/cost.h"
#include "workers/runtime/tasks/decoding.h"

enum { DECODE_IMAGES = 250 };

struct observer *observer_create(struct graph *graph, struct source *source, int seed,
                                 const char *device, const char *label)
{
    struct observer *observer = g_new(struct observer, 1);
    *observer = (struct observer){.graph = graph,
                                  .source = source,
                                  .seed = seed,
                                  .label = g_strdup(label),
                                  .device = device,
                                  .models = g_new0(uint32_t, study_folds(source->study))};
    return observer;
}

static uint32_t *model_of(const struct observer *observer, int fold)
{
    return &observer->models[fold % study_folds(observer->source->study)];
}

void observer_destroy(struct observer *observer)
{
    if (!observer)
        return;
    g_free(observer->models);
    g_free(observer->label);
    g_free(observer);
}

static unsigned device_flag(const char *device)
{
    return strcmp(device, "cuda") == 0 ? TASK_NEEDS_GPU : 0;
}

/* Decoding ahead of training spreads it over the cores, and keeps a GPU from waiting for it. */
static GArray *plan_decoding(const struct observer *observer, const struct model_request *request,
                             const struct pool *pool, const json_t *inputs)
{
    const struct model_choice *model = request->model;
    const struct recipe *recipe = &model->recipe;
    const char *device = *recipe->backbone ? request->device : "cpu";
    size_t used = recipe->unlabelled == UNLABELLED_IGNORE ? pool->labelled : pool->count;
    g_autofree uint32_t *images = decoding_order(pool, used);

    GArray *tasks = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (size_t first = 0; first < used; first += DECODE_IMAGES) {
        size_t count = MIN(used - first, DECODE_IMAGES);
        uint64_t digests[DECODE_IMAGES];
        for (size_t i = 0; i < count; i++)
            digests[i] = dataset_digest(pool->dataset, images[first + i]);
        size_t fresh = *recipe->backbone ? 0 : count;
        for (size_t i = 0; *recipe->backbone && i < count; i++)
            fresh +=
                source_is_first_use(observer->source, model->backbone_hash.text, images[first + i]);
        struct hash contents = hash_bytes(digests, count * sizeof *digests);
        g_autofree char *label =
            g_strdup_printf("decode images %zu to %zu", first + 1, first + count);
        g_autoptr(json_t) spec = json_pack("{ss ss ss si si}", "images", contents.text, "backbone",
                                           model->backbone_hash.text, "device", device, "width",
                                           recipe->width, "height", recipe->height);
        g_autoptr(json_t) own = json_pack("{sO si si si}", "recipe", model->settings, "used",
                                          (int)used, "first", (int)first, "count", (int)count);
        json_object_update(own, (json_t *)inputs);
        uint32_t task = graph_add(
            observer->graph,
            &(struct task){.kind = "decode",
                           .label = label,
                           .spec = spec,
                           .inputs = own,
                           .cost = (double)fresh * cost_of_decoding(recipe, device_flag(device)),
                           .flags = device_flag(device)});
        g_array_append_val(tasks, task);
    }
    return tasks;
}

static bool plan_model(struct observer *observer, int fold, const struct model_request *request,
                       GError **error)
{
    const struct study *study = observer->source->study;
    g_autoptr(Pool) pool = study_pool(study, (uint64_t)observer->seed, fold, request->level, error);
    if (!pool)
        return false;
    const struct model_choice *model = request->model;
    const char *from = request->base ? observer_identity(request->base, fold)
                       : model->from ? model->from_hash.text
                                     : NULL;
    g_autoptr(json_t) spec =
        json_pack("{si sO ss ss si ss ss* ss}", "version", PERCEPTION_VERSION, "recipe",
                  model->settings, "schema", observer->source->schema_hash.text, "pool",
                  pool->hash.text, "seed", observer->seed, "device", request->device, "from", from,
                  "backbone", model->backbone_hash.text);
    g_autoptr(json_t) inputs =
        json_pack("{sO ss* si s{si si ss ss}}", "study", observer->source->settings, "from",
                  model->from, "labelled", (int)pool->labelled, "pool", "seed", observer->seed,
                  "fold", fold, "level", request->level, "hash", pool->hash.text);
    g_autoptr(GArray) parents = plan_decoding(observer, request, pool, inputs);
    if (request->base)
        g_array_append_vals(parents, model_of(request->base, fold), 1);
    g_autofree char *label = study_folds(study) > 1
                                 ? g_strdup_printf("train %s, fold %d", observer->label, fold + 1)
                                 : g_strdup_printf("train %s", observer->label);
    unsigned gpu = device_flag(request->device);
    struct task task = {.kind = "train",
                        .label = label,
                        .spec = spec,
                        .inputs = inputs,
                        .parents = (uint32_t *)(void *)parents->data,
                        .parent_count = parents->len,
                        .cost = cost_of_training(&model->recipe, pool->count, gpu),
                        .flags = TASK_KEEPS_FILES | TASK_GROUP | gpu};
    observer->models[fold] = graph_add(observer->graph, &task);
    return true;
}

struct observer *observer_train(struct graph *graph, struct source *source, int seed,
                                const struct model_request *request, GError **error)
{
    struct observer *observer =
        observer_create(graph, source, seed, request->device, request->label);
    observer->model = request->model;
    observer->image_cost =
        cost_of_perceiving(&request->model->recipe, device_flag(request->device));
    for (int fold = 0; observer && fold < study_folds(source->study); fold++)
        if (!plan_model(observer, fold, request, error))
            g_clear_pointer(&observer, observer_destroy);
    return observer;
}

struct observer *observer_import(struct graph *graph, struct source *source, int seed,
                                 const struct predictions *predictions, const char *label)
{
    struct observer *observer = observer_create(graph, source, seed, NULL, label);
    observer->predictions = predictions;
    observer->image_cost = cost_of_importing();
    return observer;
}

const char *observer_identity(const struct observer *observer, int fold)
{
    return observer->predictions ? observer->predictions->hash.text
                                 : observer->graph->tasks[*model_of(observer, fold)]->id.text;
}

/* A backbone's features are cached, so only the first task to need an image pays for them. */
static double cost_of_stream(const struct observer *observer, struct source *source,
                             const struct image_set *set)
{
    const struct model_choice *model = observer->model;
    size_t fresh = 0;
    for (size_t i = 0; model && *model->recipe.backbone && i < set->count; i++)
        fresh += source_is_first_use(source, model->backbone_hash.text, set->keys[i]);
    return (double)set->count * observer->image_cost +
           (fresh ? (double)fresh * cost_of_decoding(&model->recipe, device_flag(observer->device))
                  : 0);
}

static uint32_t plan_stream(const struct observer *observer, struct source *source,
                            const struct sample *piece, int fold)
{
    const struct predictions *file = observer->predictions;
    const char *kind = file ? "import" : "perceive";
    g_autofree char *label =
        g_strdup_printf("%s %zu images, %s", kind, piece->set->count, observer->label);
    g_autoptr(json_t) spec = json_pack("{ss ss}", "model", observer_identity(observer, fold),
                                       "images", piece->set->hash.text);
    /* The hash names the images, and the facts name them by key. */
    size_t key_bytes = piece->set->count * sizeof *piece->set->keys;
    json_object_set_new(spec, "schema", json_string(observer->source->schema_hash.text));
    json_object_set_new(spec, "keys", json_string(hash_bytes(piece->set->keys, key_bytes).text));
    g_autoptr(json_t) inputs =
        json_pack("{sO sO ss* ss*}", "study", source->settings, "images", piece->packed, "device",
                  observer->device, "file", file ? file->path : NULL);
    struct task task = {.kind = kind,
                        .label = label,
                        .spec = spec,
                        .inputs = inputs,
                        .parents = file ? NULL : model_of(observer, fold),
                        .parent_count = file ? 0 : 1,
                        .cost = cost_of_stream(observer, source, piece->set),
                        .flags = TASK_KEEPS_FILES | TASK_STREAMS |
                                 (file ? 0 : device_flag(observer->device))};
    return graph_add(observer->graph, &task);
}

static bool is_among(const GArray *tasks, uint32_t task)
{
    for (guint i = 0; i < tasks->len; i++)
        if (g_array_index(tasks, uint32_t, i) == task)
            return true;
    return false;
}

bool observer_cover(const struct observer *observer, struct source *source,
                    const struct sample *sample, int fold, GArray *streams, GError **error)
{
    if (observer->predictions) {
        g_autoptr(Facts) all =
            predictions_select(observer->predictions, source->study, sample->set, error);
        if (!all)
            return false;
    }
    const GPtrArray *pieces = source_pieces(source, sample, observer->seed, fold);
    for (guint i = 0; i < pieces->len; i++) {
        uint32_t task = plan_stream(observer, source, pieces->pdata[i], fold);
        if (!is_among(streams, task))
            g_array_append_val(streams, task);
    }
    return true;
}
