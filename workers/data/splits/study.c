#include "workers/data/splits/study.h"

#include <string.h>

#include "base/compare.h"
#include "logic/rule_tree.h"
#include "workers/data/digest.h"
#include "workers/data/readers/rendered.h"
#include "workers/data/recast.h"
#include "workers/data/splits/examples.h"
#include "workers/data/splits/order.h"
#include "workers/data/splits/roles.h"
#include "workers/data/splits/scarce.h"
#include "workers/data/words.h"

/* What a share of rendered images is a share of: the size of CLEVR's training split. */
enum { CLEVR_TRAINING_IMAGES = 70000 };
enum { USUAL_POOL = 7000, USUAL_HELD_OUT = 1000, USUAL_TRAIN_SIZE = 500, USUAL_TEST_SIZE = 1000 };
enum { MOST_HELD_OUT = 5000, MAX_SET = 1000 * 1000 };

static const char *const split_names[] = {"group", "image", NULL};
static const char *const level_names[] = {"pool", "training", NULL};

#define FIELD(name, type) #name, type, offsetof(struct study_options, name)

const struct setting study_settings[] = {
    {FIELD(data, SETTING_TEXT), "rendered", .help = "a data set's folder, or 'rendered'"},
    {FIELD(data_seed, SETTING_INT), "0",
     "chooses the rendered scenes, or the division of data on disk", .high = G_MAXINT},
    {FIELD(pool, SETTING_INT), "0",
     "perception's images, labelled or not (0: 7000 rendered, or all on disk)", .high = MAX_SET},
    {FIELD(held_out, SETTING_INT), "0",
     "test images on which perception is scored (0: 1000 rendered, or up to 5000 on disk)",
     .high = MAX_SET},
    {FIELD(train_size, SETTING_INT), "0",
     "a reasoner's training images (0: 500 rendered, or what there is up to 5000)",
     .high = MAX_SET},
    {FIELD(test_size, SETTING_INT), "0",
     "a reasoner's test images (0: 1000 rendered, or what there is up to 5000)", .high = MAX_SET},
    {FIELD(folds, SETTING_INT), "0",
     "cross-validation folds of data on disk (0: 5 below 2000 images, else 1)", .high = 100},
    {FIELD(reasoner_share, SETTING_REAL), "0.4",
     "the share of training images on disk that go to the reasoners", .low = 0.05, .high = 0.95},
    {FIELD(overlap, SETTING_BOOL), "false",
     .help = "perception and the reasoners both learn from all the images on disk that are not "
             "tested on"},
    {FIELD(min_positives, SETTING_INT), "3", "the fewest positives that a set of examples may have",
     .low = 1, .high = MAX_SET},
    {FIELD(negatives, SETTING_INT), "4", "negative examples to each positive (0: as they come)",
     .high = 1000},
    {FIELD(target, SETTING_TEXT), "auto",
     .help = "concepts that give task labels, hidden from perception and reasoners, or 'none'"},
    {FIELD(concepts, SETTING_TEXT), "all",
     .help = "the concepts that perception learns, with commas between them"},
    {FIELD(split_by, SETTING_CHOICE), "group",
     "'image' lets a group, such as a lesion, be both trained and tested on",
     .choices = split_names},
    {FIELD(level_of, SETTING_CHOICE), "pool",
     "what a supervision level is a share of; 'training' adds the reasoners' images",
     .choices = level_names},
    {0},
};

struct study {
    struct study_options options; /* with the folds counted */
    struct schema *schema, *label_schema;
    struct rendering rendering; /* without a style if the data is fixed */
    /* For fixed data, in which a key is an image's number. It differs from `labels` in its schema.
     */
    struct dataset *fixed, *labels;
    struct order *order;
    bool *described;
    struct stream *streams; /* for rendered data: those of the pool, the test and the latest seed */
};

static size_t or_else(int setting, size_t usual)
{
    return setting ? (size_t)setting : usual;
}

/* Sets kept[c] to `keep` for each concept c in a list of names. */
static bool mark(const struct schema *schema, const char *names, bool keep, bool *kept,
                 GError **error)
{
    g_auto(GStrv) list = g_strsplit(names, ",", -1);
    for (char **word = list; *word; word++) {
        g_autofree char *name = words_fold(*word);
        int index = schema_need(schema, name, "concept", error);
        if (index < 0)
            return false;
        kept[index] = keep;
    }
    return true;
}

static bool choose_concepts(struct study *study, const char *usual_target, GError **error)
{
    const struct schema *all = study->label_schema;
    const char *concepts = study->options.concepts, *target = study->options.target;
    if (g_str_equal(target, "auto"))
        target = usual_target && schema_find(all, usual_target) >= 0 ? usual_target : "none";
    bool kept[SCHEMA_MAX_CONCEPTS], keep_all = g_str_equal(concepts, "all");
    memset(kept, keep_all, sizeof kept);
    if ((!keep_all && !mark(all, concepts, true, kept, error)) ||
        (!g_str_equal(target, "none") && !mark(all, target, false, kept, error))) {
        g_prefix_error(error, "%s: ", study->options.data);
        return false;
    }
    study->schema = recast_schema(all, kept);
    return study->schema->concept_count ||
           error_input(error, "%s: no concept is left to explain the target with",
                       study->options.data);
}

static bool open_fixed(struct study *study, GError **error)
{
    struct study_options *options = &study->options;
    if (!(study->labels = dataset_open(options->data, error)))
        return false;
    study->label_schema = schema_ref(dataset_truth(study->labels)->schema);
    if (!choose_concepts(study, dataset_usual_target(study->labels), error))
        return false;
    study->fixed = dataset_recast(study->labels, study->schema);
    study->described = scarce_find_described(dataset_truth(study->fixed));
    study->order = order_create(study->labels, options->split_by == STUDY_BY_IMAGE, error);
    return study->order && roles_count_folds(study->order, options, &options->folds, error);
}

struct study *study_open(const json_t *given, GError **error)
{
    g_autoptr(Study) study = g_new0(struct study, 1);
    struct study_options *options = &study->options;
    if (!settings_load(study_settings, given, options, error))
        return NULL;
    study->rendering = (struct rendering){style_find(options->data), options->data_seed};
    if (!study->rendering.style)
        return open_fixed(study, error) ? g_steal_pointer(&study) : NULL;
    study->label_schema = study->rendering.style->schema();
    study->streams = g_new0(struct stream, RENDERED_EXAMPLES + 1);
    options->folds = 1;
    return choose_concepts(study, NULL, error) ? g_steal_pointer(&study) : NULL;
}

void study_destroy(struct study *study)
{
    if (!study)
        return;
    schema_unref(study->schema);
    schema_unref(study->label_schema);
    for (int i = 0; study->streams && i <= RENDERED_EXAMPLES; i++)
        stream_clear(&study->streams[i]);
    g_free(study->streams);
    order_destroy(study->order);
    g_free(study->described);
    dataset_destroy(study->fixed);
    dataset_destroy(study->labels);
    g_free(study);
}

const struct dataset *study_base(const struct study *study)
{
    return study->fixed;
}

const char *study_layout(const struct study *study)
{
    return study->fixed ? dataset_layout(study->fixed) : study->rendering.style->layout;
}

const struct schema *study_label_schema(const struct study *study)
{
    return study->label_schema;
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
    return roles_divide(study->order, &study->options, study_has_images(study), fold);
}

/* A level that needs more images than the usual pool gets the next scenes, in their own order. */
static bool fill_rendered_pool(struct pool *pool, const struct study *study, uint64_t seed,
                               const char *level, GError **error)
{
    size_t usual = or_else(study->options.pool, USUAL_POOL);
    if (!split_labelled(level, CLEVR_TRAINING_IMAGES, &pool->labelled, error))
        return false;
    pool->count = MAX(usual, pool->labelled);
    const struct facts *known = stream_start(&study->streams[RENDERED_TRAIN], study->rendering,
                                             RENDERED_TRAIN, pool->count);
    g_autoptr(Dataset) drawn = rendered_pool(study->rendering, known, pool->count);
    pool->dataset = dataset_recast(drawn, study->schema);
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
    size_t limit = or_else(study->options.pool, dataset_usual_pool(study->fixed));
    struct order_pool chosen =
        order_pool(study->order, study->fixed, roles.perception, limit, seed);
    *pool = (struct pool){dataset_share(study->fixed), chosen.images, .count = chosen.count};
    if (!chosen.annotated)
        return error_input(error, "%s: has no labelled images that perception may train on",
                           study->options.data);
    if (study->options.pool && limit > pool->count)
        return error_input(error,
                           "pool is %zu, but %s has %zu images for perception; use 0 for all",
                           limit, study->options.data, pool->count);
    bool adds = study->options.level_of == STUDY_OF_TRAINING && !study->options.overlap;
    size_t others = adds ? roles.reasoner->len : 0;
    return split_labelled_among(level, chosen.annotated + others, chosen.annotated, &pool->labelled,
                                error);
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
                                      : rendered_digest(study->rendering, set->keys[i]);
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

/* The first of `images` if the data is fixed, and else of the rendered `stream`. */
static struct image_set *scoring_set(const struct study *study, const GArray *images,
                                     uint32_t stream)
{
    size_t wanted = or_else(study->options.held_out, images ? MOST_HELD_OUT : USUAL_HELD_OUT);
    struct image_set *set = create_set(wanted);
    set->count = 0;
    for (uint32_t i = 0; set->count < wanted && (!images || i < images->len); i++) {
        uint64_t key = images ? g_array_index(images, uint32_t, i) : rendered_key(stream, i);
        if (!images || dataset_is_annotated(study->fixed, key))
            set->keys[set->count++] = key;
    }
    return seal_set(study, set);
}

struct image_set *study_held_out(const struct study *study, int fold)
{
    g_auto(Roles) roles = study->fixed ? roles_of(study, fold) : (struct roles){0};
    return scoring_set(study, roles.test, RENDERED_TEST);
}

struct image_set *study_validation(const struct study *study, int fold, GError **error)
{
    if (study->fixed && study->options.overlap) {
        error_input(error,
                    "with overlap, no images are left to choose a model on; set overlap: false");
        return NULL;
    }
    g_auto(Roles) roles = study->fixed ? roles_of(study, fold) : (struct roles){0};
    g_autoptr(ImageSet) set = scoring_set(study, roles.reasoner, RENDERED_EXAMPLES);
    if (set->count)
        return g_steal_pointer(&set);
    error_input(error, "%s: has no labelled images to choose a model on", study->options.data);
    return NULL;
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
    request.negatives = study->options.negatives;
    if (request.size && request.size < request.min_positives * (request.negatives + 1)) {
        error_input(error, "%s %zu is too small for min_positives %zu with %zu negatives each",
                    request.setting, request.size, request.min_positives, request.negatives);
        return NULL;
    }
    g_autoptr(Rule) restated = NULL;
    if (!schema_equal(request.rule->schema, study->label_schema)) {
        g_autofree char *text = rule_to_text(request.rule);
        if (!(request.rule = restated = rule_parse(study->label_schema, text, error)))
            return NULL;
    }
    g_auto(Examples) examples = {0};
    bool found = study->fixed
                     ? examples_from_list(&examples, &request, study->labels, images, error)
                     : examples_from_stream(&examples, &request,
                                            &study->streams[MIN(stream, RENDERED_EXAMPLES)],
                                            study->rendering, stream, error);
    return found ? shuffle_examples(study, &examples, seed) : NULL;
}

struct image_set *study_train_examples(const struct study *study, const struct rule *rule,
                                       uint64_t seed, int fold, int size, GError **error)
{
    size_t usual = or_else(study->options.train_size, study->fixed ? 0 : USUAL_TRAIN_SIZE);
    struct examples_request request = {rule, or_else(size, usual), "train_size",
                                       .min_positives = study->options.min_positives};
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
    size_t least = study->options.folds > 1 ? 0 : study->options.min_positives;
    struct examples_request request = {rule, size, "test_size", .min_positives = least};
    g_auto(Roles) roles = study->fixed ? roles_of(study, fold) : (struct roles){0};
    return choose_examples(study, request, roles.test, RENDERED_TEST, 0, error);
}

bool study_is_described(const struct study *study, uint64_t key)
{
    return !study->described || study->described[key];
}

struct image_set *study_described(const struct study *study, const struct image_set *examples,
                                  bool training, GError **error)
{
    g_autoptr(ImageSet) set = create_set(examples->count);
    set->labels = g_new(bool, examples->count + 1);
    set->count = 0;
    size_t positives = 0;
    for (size_t i = 0; i < examples->count; i++) {
        if (!study_is_described(study, examples->keys[i]))
            continue;
        positives += set->labels[set->count] = examples->labels[i];
        set->keys[set->count++] = examples->keys[i];
    }
    if (!training || MIN(positives, set->count - positives) >= (size_t)study->options.min_positives)
        return seal_set(study, g_steal_pointer(&set));
    error_input(error,
                "it holds for %zu of the %zu training images whose concepts are filled in, and "
                "min_positives asks for %d positives and as many negatives; fill in more, or set "
                "facts: predicted",
                positives, set->count, study->options.min_positives);
    return NULL;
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
    qsort(keys, total, sizeof *keys, compare_keys);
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
    if (study->fixed)
        return dataset_select(study->fixed, images, count);
    g_autoptr(Dataset) drawn = rendered_select(study->rendering, keys, count);
    return dataset_recast(drawn, study->schema);
}
