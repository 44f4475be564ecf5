#include "workers/data/study.h"

#include <string.h>

#include "workers/data/clevr.h"
#include "workers/data/digest.h"
#include "workers/data/examples.h"
#include "workers/data/order.h"
#include "workers/data/readers/rendered.h"
#include "workers/data/roles.h"

/* What a share of rendered images is a share of: the size of CLEVR's training split. */
enum { CLEVR_TRAINING_IMAGES = 70000 };
enum { USUAL_POOL = 7000, USUAL_HELD_OUT = 1000, USUAL_TRAIN_SIZE = 500, USUAL_TEST_SIZE = 1000 };
enum { MAX_SET = 1000 * 1000 };

#define FIELD(name, type) #name, type, offsetof(struct study_options, name)

const struct setting study_settings[] = {
    {FIELD(data, SETTING_TEXT), "rendered", .help = "a data set's folder, or 'rendered'"},
    {FIELD(data_seed, SETTING_INT), "0",
     "chooses the rendered scenes, or the division of data on disk", .high = G_MAXINT},
    {FIELD(pool, SETTING_INT), "0",
     "perception's images, labelled or not (0: 7000 rendered, or all on disk)", .high = MAX_SET},
    {FIELD(held_out, SETTING_INT), "0",
     "test images on which perception is scored (0: 1000 rendered, or all on disk)",
     .high = MAX_SET},
    {FIELD(train_size, SETTING_INT), "0",
     "a reasoner's training images (0: 500 rendered, or all that the rule allows)",
     .high = MAX_SET},
    {FIELD(test_size, SETTING_INT), "0",
     "a reasoner's test images (0: 1000 rendered, or all that the rule allows)", .high = MAX_SET},
    {FIELD(folds, SETTING_INT), "0",
     "cross-validation folds of data on disk (0: 5 below 2000 images, else 1)", .high = 100},
    {FIELD(reasoner_share, SETTING_REAL), "0.4",
     "the share of training images on disk that go to the reasoners", .low = 0.05, .high = 0.95},
    {FIELD(min_positives, SETTING_INT), "3", "the fewest positives that a set of examples may have",
     .low = 1, .high = MAX_SET},
    {0},
};

struct study {
    struct study_options options; /* with the folds counted */
    struct schema *schema;
    struct dataset *fixed; /* NULL when scenes are rendered; else a key is an image's number */
};

static size_t or_else(int setting, size_t usual)
{
    return setting ? (size_t)setting : usual;
}

struct study *study_open(const json_t *given, GError **error)
{
    g_autoptr(Study) study = g_new0(struct study, 1);
    struct study_options *options = &study->options;
    if (!settings_load(study_settings, given, options, error))
        return NULL;
    if (strcmp(options->data, "rendered") == 0) {
        study->schema = clevr_schema();
        options->folds = 1;
        return g_steal_pointer(&study);
    }
    study->fixed = dataset_open(options->data, error);
    if (!study->fixed || !roles_count_folds(study->fixed, options, &options->folds, error))
        return NULL;
    study->schema = schema_ref(dataset_truth(study->fixed)->schema);
    return g_steal_pointer(&study);
}

void study_destroy(struct study *study)
{
    if (!study)
        return;
    schema_unref(study->schema);
    dataset_destroy(study->fixed);
    g_free(study);
}

const struct study_options *study_options(const struct study *study)
{
    return &study->options;
}

const struct schema *study_schema(const struct study *study)
{
    return study->schema;
}

bool study_has_images(const struct study *study)
{
    return !study->fixed || dataset_has_images(study->fixed);
}

int study_folds(const struct study *study)
{
    return study->options.folds;
}

static struct roles roles_of(const struct study *study, int fold)
{
    g_assert(fold >= 0 && fold < study->options.folds);
    return roles_divide(study->fixed, &study->options, fold);
}

/* A level that needs more images than the usual pool gets the next scenes, in their own order. */
static bool fill_rendered_pool(struct pool *pool, const struct study *study, uint64_t seed,
                               const char *level, GError **error)
{
    size_t usual = or_else(study->options.pool, USUAL_POOL);
    if (!split_labelled(level, CLEVR_TRAINING_IMAGES, &pool->labelled, error))
        return false;
    pool->count = MAX(usual, pool->labelled);
    pool->dataset = rendered_pool(study->options.data_seed, pool->count);
    pool->images = g_new(uint32_t, pool->count);
    for (uint32_t i = 0; i < pool->count; i++)
        pool->images[i] = i;
    struct rng rng = rng_keyed(seed, ORDER_POOL, 0);
    rng_shuffle(&rng, pool->images, usual);
    return true;
}

static bool fill_fixed_pool(struct pool *pool, const struct study *study, uint64_t seed, int fold,
                            const char *level, GError **error)
{
    if (!dataset_need_images(study->fixed, error))
        return false;
    g_auto(Roles) roles = roles_of(study, fold);
    size_t limit = or_else(study->options.pool, SIZE_MAX);
    size_t annotated = MIN(roles.perception->len, limit);
    pool->dataset = dataset_share(study->fixed);
    pool->images = order_pool(study->fixed, (const uint32_t *)roles.perception->data, annotated,
                              seed, &pool->count);
    if (study->options.pool && limit > pool->count)
        return error_input(error,
                           "pool is %zu, but %s has %zu images for perception; use 0 for all",
                           limit, study->options.data, pool->count);
    pool->count = MIN(pool->count, limit);
    return split_labelled_among(level, annotated, &pool->labelled, error);
}

struct pool *study_pool(const struct study *study, uint64_t seed, int fold, const char *level,
                        GError **error)
{
    g_autoptr(Pool) pool = g_new0(struct pool, 1);
    if (!(study->fixed ? fill_fixed_pool(pool, study, seed, fold, level, error)
                       : fill_rendered_pool(pool, study, seed, level, error)))
        return NULL;
    g_autofree uint64_t *digests = g_new(uint64_t, pool->count);
    for (size_t i = 0; i < pool->count; i++)
        digests[i] =
            digest_join(dataset_digest(pool->dataset, pool->images[i]), i < pool->labelled);
    pool->hash = hash_bytes(digests, pool->count * sizeof *digests);
    return g_steal_pointer(&pool);
}

void pool_destroy(struct pool *pool)
{
    if (!pool)
        return;
    dataset_destroy(pool->dataset);
    g_free(pool->images);
    g_free(pool);
}

static struct image_set *create_set(size_t count)
{
    struct image_set *set = g_new0(struct image_set, 1);
    set->keys = g_new0(uint64_t, count + 1);
    set->count = count;
    return set;
}

static struct image_set *seal_set(const struct study *study, struct image_set *set)
{
    g_autofree uint64_t *digests = g_new0(uint64_t, set->count + 1);
    for (size_t i = 0; i < set->count; i++) {
        uint64_t image = study->fixed ? dataset_digest(study->fixed, set->keys[i])
                                      : rendered_digest(study->options.data_seed, set->keys[i]);
        digests[i] = digest_join(image, set->labels ? 1 + set->labels[i] : 0);
    }
    set->hash = hash_bytes(digests, set->count * sizeof *digests);
    return set;
}

void image_set_destroy(struct image_set *set)
{
    if (!set)
        return;
    g_free(set->keys);
    g_free(set->labels);
    g_free(set);
}

struct image_set *study_held_out(const struct study *study, int fold)
{
    g_auto(Roles) roles = study->fixed ? roles_of(study, fold) : (struct roles){0};
    size_t count = or_else(study->options.held_out, roles.test ? SIZE_MAX : USUAL_HELD_OUT);
    struct image_set *set = create_set(roles.test ? MIN(count, roles.test->len) : count);
    for (uint32_t i = 0; i < set->count; i++)
        set->keys[i] =
            roles.test ? g_array_index(roles.test, uint32_t, i) : rendered_key(RENDERED_TEST, i);
    return seal_set(study, set);
}

static struct image_set *shuffle_examples(const struct study *study,
                                          const struct examples *examples, uint64_t seed)
{
    size_t negatives = examples->keys[false]->len, count = negatives + examples->keys[true]->len;
    g_autofree uint32_t *order = g_new(uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    struct rng rng = rng_keyed(seed, ORDER_EXAMPLES, 0);
    rng_shuffle(&rng, order, count);
    struct image_set *set = create_set(count);
    set->labels = g_new(bool, count);
    for (size_t i = 0; i < count; i++) {
        bool label = set->labels[i] = order[i] >= negatives;
        set->keys[i] = g_array_index(examples->keys[label], uint64_t, order[i] - label * negatives);
    }
    return seal_set(study, set);
}

/* Chooses among `images` if the data is fixed, and else in the rendered `stream`. */
static struct image_set *choose_examples(const struct study *study, struct examples_request request,
                                         const GArray *images, uint32_t stream, uint64_t seed,
                                         GError **error)
{
    request.min_positives = study->options.min_positives;
    if (request.size && request.size < request.min_positives * EXAMPLES_PER_POSITIVE) {
        error_input(error, "%s %zu is too small for min_positives %zu at four negatives each",
                    request.setting, request.size, request.min_positives);
        return NULL;
    }
    g_auto(Examples) examples = {0};
    bool found =
        study->fixed
            ? examples_from_list(&examples, &request, dataset_truth(study->fixed), images, error)
            : examples_from_stream(&examples, &request, study->options.data_seed, stream, error);
    return found ? shuffle_examples(study, &examples, seed) : NULL;
}

struct image_set *study_train_examples(const struct study *study, const struct rule *rule,
                                       uint64_t seed, int fold, int size, GError **error)
{
    size_t usual = or_else(study->options.train_size, study->fixed ? 0 : USUAL_TRAIN_SIZE);
    struct examples_request request = {rule, or_else(size, usual), .setting = "train_size"};
    g_auto(Roles) roles = study->fixed ? roles_of(study, fold) : (struct roles){0};
    struct rng rng = rng_keyed(seed, ORDER_CANDIDATES, fold);
    if (roles.reasoner)
        rng_shuffle(&rng, (uint32_t *)roles.reasoner->data, roles.reasoner->len);
    uint32_t stream = RENDERED_EXAMPLES + (uint32_t)(seed % (RENDERED_STREAMS - RENDERED_EXAMPLES));
    return choose_examples(study, request, roles.reasoner, stream, seed, error);
}

struct image_set *study_test_examples(const struct study *study, const struct rule *rule, int fold,
                                      GError **error)
{
    size_t size = or_else(study->options.test_size, study->fixed ? 0 : USUAL_TEST_SIZE);
    struct examples_request request = {rule, size, .setting = "test_size"};
    g_auto(Roles) roles = study->fixed ? roles_of(study, fold) : (struct roles){0};
    return choose_examples(study, request, roles.test, RENDERED_TEST, 0, error);
}

static int by_key(const void *a, const void *b)
{
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

struct image_set *study_union(const struct study *study, const struct image_set *const *sets,
                              size_t count)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += sets[i]->count;
    struct image_set *merged = create_set(total);
    uint64_t *keys = merged->keys, *end = keys;
    for (size_t i = 0; i < count; i++)
        end = mempcpy(end, sets[i]->keys, sets[i]->count * sizeof *keys);
    qsort(keys, total, sizeof *keys, by_key);
    merged->count = 0;
    for (size_t i = 0; i < total; i++)
        if (i == 0 || keys[i] != keys[i - 1])
            keys[merged->count++] = keys[i];
    return seal_set(study, merged);
}

struct dataset *study_dataset(const struct study *study, const uint64_t *keys, size_t count,
                              GError **error)
{
    uint64_t end =
        study->fixed ? dataset_truth(study->fixed)->scene_count : rendered_key(RENDERED_STREAMS, 0);
    g_autofree uint32_t *images = g_new(uint32_t, count);
    for (size_t i = 0; i < count; i++) {
        if (keys[i] >= end) {
            error_input(error, "%s: has no image %" G_GUINT64_FORMAT, study->options.data, keys[i]);
            return NULL;
        }
        images[i] = (uint32_t)keys[i];
    }
    return study->fixed ? dataset_select(study->fixed, images, count)
                        : rendered_select(study->options.data_seed, keys, count);
}
