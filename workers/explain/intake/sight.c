#include "workers/explain/intake/sight.h"

#include <string.h>

#include "base/rng.h"
#include "workers/backbones/features.h"
#include "workers/explain/vector.h"

enum { STREAM_CORRUPTION = 0x4301 };

bool sight_choose_backbone(const struct intake *intake, char **name, GError **error)
{
    const struct explain_options *options = &intake->request->options;
    bool automatic = g_str_equal(options->vision, "auto");
    bool named = !automatic && !g_str_equal(options->vision, "none");
    int sources = named + (options->corrupt > 0) + (*options->perception != '\0');
    *name = NULL;
    if (sources > 1)
        return error_input(error, "only one of 'vision', 'corrupt' and 'perception' can be set");
    if (!named && (!automatic || sources || !dataset_has_images(intake->dataset)))
        return true;
    if (!dataset_need_images(intake->dataset, error))
        return false;
    if (automatic || g_str_equal(options->vision, "dinov2"))
        *name = g_strdup(BACKBONE_DINOV2);
    else if (g_str_equal(options->vision, "resnet"))
        *name = g_strdup(BACKBONE_RESNET);
    else if (g_file_test(options->vision, G_FILE_TEST_IS_DIR))
        *name = g_canonicalize_filename(options->vision, NULL);
    else
        *name = g_strdup(options->vision);
    return true;
}

size_t sight_width(const struct backbone *backbone)
{
    return 2 * (size_t)backbone_shape(backbone).channels;
}

static void pool(struct backbone_shape shape, const nn_half *values, float *features)
{
    size_t channels = (size_t)shape.channels;
    for (size_t i = 0; i < 2 * channels; i++)
        features[i] = nn_from_half(values[i]);
    float *peaks = features + channels;
    for (size_t cell = 2 * channels; cell < backbone_values(shape); cell += channels)
        for (size_t i = 0; i < channels; i++)
            peaks[i] = fmaxf(peaks[i], nn_from_half(values[cell + i]));
}

float *sight_of_images(const struct intake *intake, struct backbone *backbone, GError **error)
{
    const struct explain_request *request = intake->request;
    const uint32_t *images = (const uint32_t *)(void *)intake->images->data;
    size_t count = intake->images->len, width = sight_width(backbone);
    g_autoptr(Features) cached =
        features_open(backbone, intake->dataset, images, count, request->cache, request->device,
                      request->threads, error);
    if (!cached)
        return NULL;
    float *features = vector_create(count, width);
    for (size_t i = 0; i < count; i++)
        pool(cached->shape, cached->values + images[i] * backbone_values(cached->shape),
             features + i * width);
    return features;
}

static void corrupt_group(const int8_t *findings, int size, bool wrong, struct rng *rng,
                          float *features)
{
    const int8_t *present = memchr(findings, FINDING_PRESENT, (size_t)size);
    if (size == 1 && *findings != FINDING_UNKNOWN) {
        *features = (float)(*findings ^ wrong);
    } else if (present) {
        uint32_t shift = wrong ? 1 + rng_below(rng, (uint32_t)size - 1) : 0;
        features[(present - findings + shift) % size] = 1;
    }
}

float *sight_of_corruption(const struct cases *cases, double share, uint64_t seed)
{
    const struct lexicon *lexicon = cases->lexicon;
    float *features = vector_create(cases->count, lexicon->count);
    for (size_t i = 0; i < cases->count; i++) {
        struct rng rng = rng_keyed(seed, STREAM_CORRUPTION, i);
        for (int first = 0; first < lexicon->count; first += lexicon->terms[first].size)
            corrupt_group(cases_findings(cases, i) + first, lexicon->terms[first].size,
                          rng_uniform(&rng) < share, &rng, features + i * lexicon->count + first);
    }
    return features;
}

bool sight_of_file(struct backbone *backbone, const char *path, float *features, GError **error)
{
    struct backbone_shape shape = backbone_shape(backbone);
    g_autofree uint8_t *rgb = g_malloc(image_bytes(shape.input));
    g_autofree nn_half *values = g_new(nn_half, backbone_values(shape));
    if (!image_load(path, shape.input, rgb, NULL, error) ||
        !backbone_run(backbone, rgb, 1, values, error))
        return false;
    pool(shape, values, features);
    return true;
}
