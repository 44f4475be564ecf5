#include "workers/runtime/tasks/diagnosing.h"

#include "base/tree.h"
#include "workers/perception/diagnostics/arrays.h"
#include "workers/perception/diagnostics/gallery.h"
#include "workers/perception/diagnostics/mistakes.h"
#include "workers/perception/diagnostics/scatter.h"
#include "workers/perception/perceiver.h"
#include "workers/runtime/tasks/inputs.h"
#include "workers/runtime/tasks/kept_model.h"
#include "workers/runtime/tasks/pair.h"

#define INDEX_FILE "diagnostics.json"

enum { JSON_DIGITS = 5 };

struct diagnosis {
    struct errand *errand;
    const struct study *study;
    const json_t *models; /* each fold's task; NULL for a user's facts */
    struct pair pair;
    struct dataset *dataset;
    GArray *images, *folds; /* for each scene of the pair: its image in `dataset`, and its fold */
};

static void diagnosis_clear(struct diagnosis *diagnosis)
{
    pair_clear(&diagnosis->pair);
    dataset_destroy(diagnosis->dataset);
    g_array_unref(diagnosis->images);
    g_array_unref(diagnosis->folds);
}

typedef struct diagnosis Diagnosis;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Diagnosis, diagnosis_clear)

static bool find_images(struct diagnosis *diagnosis, GError **error)
{
    const struct study *study = diagnosis->study;
    g_autoptr(GArray) keys = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    const json_t *folds = json_object_get(diagnosis->errand->inputs, "folds");
    for (uint32_t fold = 0; fold < json_array_size(folds); fold++) {
        g_autoptr(ImageSet) set =
            inputs_unpack_set(study, json_object_get(json_array_get(folds, fold), "test"), error);
        if (!set)
            return false;
        g_array_append_vals(keys, set->keys, (guint)set->count);
        while (diagnosis->folds->len < keys->len)
            g_array_append_val(diagnosis->folds, fold);
    }
    g_array_set_size(diagnosis->images, keys->len);
    diagnosis->dataset = inputs_images(study, (uint64_t *)(void *)keys->data, keys->len,
                                       (uint32_t *)(void *)diagnosis->images->data, error);
    return diagnosis->dataset != NULL;
}

static char *name_of(const struct diagnosis *diagnosis, size_t scene)
{
    uint32_t image = g_array_index(diagnosis->images, uint32_t, scene);
    const char *file = dataset_file(diagnosis->dataset, image);
    return file ? g_path_get_basename(file) : g_strdup_printf("image %u", image);
}

static const char *model_of(const struct diagnosis *diagnosis, size_t fold)
{
    return json_string_value(json_array_get(diagnosis->models, fold));
}

/* A model's second look at some scenes of one fold. Its facts are those of the stream again. */
struct look {
    struct perceiver *perceiver;
    uint32_t fold;
    const struct insides *insides;
    struct facts *predicted;
};

static void look_clear(struct look *look)
{
    g_clear_pointer(&look->perceiver, perceiver_destroy);
    g_clear_pointer(&look->predicted, facts_destroy);
}

typedef struct look Look;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Look, look_clear)

/* `extras` must be the same in every call with one look. */
static bool look_at(const struct diagnosis *diagnosis, size_t first, size_t count, unsigned extras,
                    struct look *look, GError **error)
{
    uint32_t fold = g_array_index(diagnosis->folds, uint32_t, first);
    if (!look->perceiver || look->fold != fold) {
        look_clear(look);
        look->fold = fold;
        if (!(look->perceiver =
                  kept_model_open(diagnosis->errand, model_of(diagnosis, fold), error)) ||
            !(look->insides = perceiver_look_inside(look->perceiver, extras, error)))
            return false;
        look->predicted = facts_create(perceiver_schema(look->perceiver));
    }
    facts_clear(look->predicted);
    return perceiver_run_dataset(look->perceiver, diagnosis->dataset,
                                 &g_array_index(diagnosis->images, uint32_t, first), count,
                                 look->predicted, error);
}

/* The first scenes that fill a map. The latents of different folds' models cannot be compared. */
static size_t count_mapped(const struct diagnosis *diagnosis)
{
    const struct facts *predicted = diagnosis->pair.predicted;
    size_t count = 0, objects = 0;
    for (; diagnosis->models && count < MIN(predicted->scene_count, SCATTER_POINTS) &&
           g_array_index(diagnosis->folds, uint32_t, count) == 0;
         count++) {
        for (int i = 0; i < facts_objects_in(predicted, count); i++)
            objects += facts_object(predicted, count, i)[OBJECT_PRESENCE] >= FACTS_PRESENT;
        if (objects > SCATTER_POINTS)
            break;
    }
    return count;
}

static json_t *store_arrays(const struct diagnosis *diagnosis, GError **error)
{
    struct pair pair = diagnosis->pair;
    size_t mapped = count_mapped(diagnosis);
    g_auto(Look) look = {0};
    if (mapped > 0 && !look_at(diagnosis, 0, mapped, 0, &look, error))
        return NULL;
    g_autoptr(Arrays) arrays =
        arrays_create(diagnosis->errand->work, pair.truth->schema, look.insides,
                      (struct arrays_options){.annotated = true, .mapped = true, .threads = 1});
    for (size_t scene = 0; scene < pair.truth->scene_count; scene++) {
        g_autofree char *name = name_of(diagnosis, scene);
        bool inside = scene < mapped;
        arrays_add(arrays, (struct arrays_scene){name, inside ? look.predicted : pair.predicted,
                                                 pair.truth, inside ? look.insides : NULL, scene});
    }
    return arrays_finish(arrays, error);
}

static bool store_pictures(const struct diagnosis *diagnosis, uint32_t scene, int number,
                           struct look *look, json_t *entry, GError **error)
{
    if (diagnosis->models &&
        !look_at(diagnosis, scene, 1, INSIDES_ATTENTION | INSIDES_RECONSTRUCTION, look, error))
        return false;
    struct exhibit exhibit = {diagnosis->dataset, g_array_index(diagnosis->images, uint32_t, scene),
                              look->predicted, look->insides};
    return gallery_draw(exhibit, diagnosis->errand->work, number, entry, error);
}

static bool store_gallery(const struct diagnosis *diagnosis, json_t *gallery, GError **error)
{
    struct pair pair = diagnosis->pair;
    struct marker marker;
    uint32_t scenes[MISTAKES_WORST + MISTAKES_FLAWLESS];
    marker_fit(&marker, pair.truth);
    int count = dataset_has_images(diagnosis->dataset)
                    ? mistakes_choose(&marker, pair.truth, pair.predicted, scenes)
                    : 0;
    for (int i = 0; i < count; i++) {
        g_autofree char *name = name_of(diagnosis, scenes[i]);
        json_t *entry = mistakes_describe(&marker, pair.truth, pair.predicted, scenes[i]);
        json_object_set_new(entry, "image", tree_string(name));
        json_array_append_new(gallery, entry);
    }
    /* Fold by fold, so that each model is loaded once. */
    g_auto(Look) look = {0};
    for (uint32_t fold = 0; fold < (uint32_t)study_folds(diagnosis->study); fold++)
        for (int i = 0; i < count; i++)
            if (g_array_index(diagnosis->folds, uint32_t, scenes[i]) == fold &&
                !store_pictures(diagnosis, scenes[i], i + 1, &look, json_array_get(gallery, i),
                                error))
                return false;
    return true;
}

static bool store_losses(const struct diagnosis *diagnosis, json_t *losses, GError **error)
{
    size_t folds = json_array_size(diagnosis->models);
    for (size_t fold = 0; fold < folds; fold++) {
        if (!kept_model_has_losses(diagnosis->errand, model_of(diagnosis, fold)))
            continue;
        g_autofree char *name =
            folds > 1 ? g_strdup_printf("losses-%zu.csv", fold + 1) : g_strdup(KEPT_LOSSES_FILE);
        json_array_append_new(losses, json_string(name));
        if (!kept_model_copy(diagnosis->errand, model_of(diagnosis, fold), KEPT_LOSSES_FILE, name,
                             error))
            return false;
    }
    return true;
}

static bool store_all(const struct diagnosis *diagnosis, GError **error)
{
    g_autoptr(json_t) index = store_arrays(diagnosis, error);
    g_autoptr(json_t) gallery = json_array(), losses = json_array();
    if (!index || !store_gallery(diagnosis, gallery, error) ||
        !store_losses(diagnosis, losses, error))
        return false;
    json_object_update_new(index, json_pack("{sO sO}", "gallery", gallery, "losses", losses));
    g_autofree char *path = g_build_filename(diagnosis->errand->work, INDEX_FILE, NULL);
    return tree_save(path, index, JSON_COMPACT | JSON_REAL_PRECISION(JSON_DIGITS), error);
}

json_t *diagnosing_run(struct errand *errand, GError **error)
{
    g_auto(Diagnosis) diagnosis = {.errand = errand,
                                   .study = inputs_study(errand->inputs, error),
                                   .models = json_object_get(errand->inputs, "models"),
                                   .images = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                                   .folds = g_array_new(FALSE, FALSE, sizeof(uint32_t))};
    return diagnosis.study && pair_read(errand, errand->inputs, NULL, &diagnosis.pair, error) &&
                   find_images(&diagnosis, error) && store_all(&diagnosis, error)
               ? json_pack("{ss}", "folder", "diagnostics")
               : NULL;
}
