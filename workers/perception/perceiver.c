#include "workers/perception/perceiver.h"

#include "base/parallel.h"
#include "workers/backbones/features.h"
#include "workers/perception/observe.h"

enum {
    RUN_IMAGES = 2048,   /* on a device at one time */
    FILES_A_THREAD = 32, /* decoded, then perceived */
};

struct perceiver {
    struct model *model;
    struct nn_engine *engine;
    struct insides *insides; /* NULL unless asked for */
    int threads;
    enum nn_device device;
    char *cache;
    bool backbone_started;
};

struct perceiver *perceiver_open(const char *model_path, enum nn_device device, int threads,
                                 GError **error)
{
    g_autoptr(Perceiver) perceiver = g_new0(struct perceiver, 1);
    struct nn_options options = {.device = device, .threads = threads};
    perceiver->threads = threads;
    perceiver->device = device;
    if (!(perceiver->model = model_load(model_path, error)) ||
        !(perceiver->engine = nn_engine_create(&perceiver->model->network.graph, options, error)) ||
        !nn_write(perceiver->engine, NN_AVERAGE, perceiver->model->weights, error))
        return NULL;
    return g_steal_pointer(&perceiver);
}

void perceiver_destroy(struct perceiver *perceiver)
{
    if (!perceiver)
        return;
    insides_destroy(perceiver->insides);
    nn_engine_destroy(perceiver->engine);
    model_destroy(perceiver->model);
    g_free(perceiver->cache);
    g_free(perceiver);
}

void perceiver_use_cache(struct perceiver *perceiver, const char *folder)
{
    g_free(perceiver->cache);
    perceiver->cache = g_strdup(folder);
}

const struct insides *perceiver_look_inside(struct perceiver *perceiver, unsigned extras,
                                            GError **error)
{
    struct nn_options options = {.device = perceiver->device, .threads = perceiver->threads};
    insides_destroy(perceiver->insides);
    return perceiver->insides = insides_create(perceiver->model, options, extras, error);
}

const struct schema *perceiver_schema(const struct perceiver *perceiver)
{
    return perceiver->model->schema;
}

struct image_size perceiver_size(const struct perceiver *perceiver)
{
    if (perceiver->model->backbone)
        return backbone_shape(perceiver->model->backbone).input;
    return (struct image_size){perceiver->model->recipe.width, perceiver->model->recipe.height};
}

/* Perceives images in the form that the network takes: pixels, or a backbone's features. */
static bool run_stored(struct perceiver *perceiver, const void *stored, const uint32_t *images,
                       size_t count, struct facts *facts, GError **error)
{
    for (size_t first = 0; first < count; first += RUN_IMAGES) {
        size_t taken = MIN(count - first, RUN_IMAGES);
        size_t skipped = images ? 0 : first * nn_stored_bytes(&perceiver->model->network.graph);
        const uint8_t *start = (const uint8_t *)stored + skipped;
        const uint32_t *listed = images ? images + first : NULL;
        if (!nn_set_images(perceiver->engine, start, listed, taken, error) ||
            !observe(perceiver->engine, perceiver->model, NULL, taken, facts, error) ||
            (perceiver->insides &&
             !insides_add(perceiver->insides, start, listed, taken, facts, error)))
            return false;
    }
    return true;
}

bool perceiver_run(struct perceiver *perceiver, const uint8_t *rgb, size_t count,
                   struct facts *facts, GError **error)
{
    struct backbone *backbone = perceiver->model->backbone;
    if (!backbone)
        return run_stored(perceiver, rgb, NULL, count, facts, error);
    if (!perceiver->backbone_started &&
        !backbone_start(backbone, perceiver->device, perceiver->threads, error))
        return false;
    perceiver->backbone_started = true;
    g_autofree nn_half *features =
        g_malloc_n(count, nn_stored_bytes(&perceiver->model->network.graph));
    return backbone_run(backbone, rgb, count, features, error) &&
           run_stored(perceiver, features, NULL, count, facts, error);
}

/* A run of images that is being decoded: from files, or else from a data set. */
struct decoding {
    const struct perceiver *perceiver;
    uint8_t *rgb;
    char *const *paths;
    struct image_size *sizes;
    const struct dataset *dataset;
    const uint32_t *images;
};

static bool decode(void *context, size_t item, GError **error)
{
    const struct decoding *run = context;
    struct image_size size = perceiver_size(run->perceiver);
    uint8_t *rgb = run->rgb + item * image_bytes(size);
    if (run->paths)
        return image_load(run->paths[item], size, rgb, &run->sizes[item], error);
    return dataset_read(run->dataset, run->images[item], size.width, size.height, rgb, error);
}

static bool decode_and_run(struct perceiver *perceiver, struct decoding run, size_t count,
                           struct facts *facts, GError **error)
{
    return parallel_each(count, (int)MIN((size_t)perceiver->threads, count), NULL, decode, &run,
                         error) &&
           perceiver_run(perceiver, run.rgb, count, facts, error);
}

bool perceiver_run_files(struct perceiver *perceiver, char *const *paths, size_t count,
                         perceiver_sink *sink, void *context, GError **error)
{
    size_t room = MIN(count, (size_t)FILES_A_THREAD * perceiver->threads);
    g_autofree uint8_t *rgb = g_malloc_n(room, image_bytes(perceiver_size(perceiver)));
    g_autofree struct image_size *sizes = g_new(struct image_size, room);
    g_autoptr(Facts) facts = facts_create(perceiver_schema(perceiver));
    for (size_t first = 0; first < count; first += room) {
        struct decoding run = {perceiver, rgb, .paths = paths + first, .sizes = sizes};
        facts_clear(facts);
        if (!decode_and_run(perceiver, run, MIN(count - first, room), facts, error) ||
            !sink(context, run.paths, sizes, facts, error))
            return false;
    }
    return true;
}

bool perceiver_run_dataset(struct perceiver *perceiver, const struct dataset *dataset,
                           const uint32_t *images, size_t count, struct facts *facts,
                           GError **error)
{
    if (perceiver->model->backbone) {
        g_autoptr(Features) features =
            features_open(perceiver->model->backbone, dataset, images, count, perceiver->cache,
                          perceiver->device, perceiver->threads, error);
        return features && run_stored(perceiver, features->values, images, count, facts, error);
    }
    size_t room = MIN(count, (size_t)FILES_A_THREAD * perceiver->threads);
    g_autofree uint8_t *rgb = g_malloc_n(room, image_bytes(perceiver_size(perceiver)));
    for (size_t first = 0; first < count; first += room) {
        struct decoding run = {perceiver, rgb, .dataset = dataset, .images = images + first};
        if (!decode_and_run(perceiver, run, MIN(count - first, room), facts, error))
            return false;
    }
    return true;
}
