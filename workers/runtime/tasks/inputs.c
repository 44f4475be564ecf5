#include "workers/runtime/tasks/inputs.h"

#include <string.h>

#include "base/compare.h"
#include "base/tree.h"

/* Keys are below 2^53, which leaves the top bit for the label. */
#define LABEL_BIT (UINT64_C(1) << 63)

struct gathering {
    const struct image_set *wanted; /* by ascending key */
    uint32_t *scenes;               /* for each of those, its scene in `facts` plus one, or 0 */
    struct facts *facts;
};

const struct study *inputs_study(const json_t *inputs, GError **error)
{
    static struct opened {
        json_t *settings;
        struct study *study;
    } latest, earlier;
    json_t *settings = json_object_get(inputs, "study");
    if (latest.study && json_equal(settings, latest.settings))
        return latest.study;
    struct opened next = earlier;
    if (!next.study || !json_equal(settings, next.settings)) {
        study_destroy(next.study);
        json_decref(next.settings);
        next = (struct opened){json_incref(settings), study_open(settings, error)};
    }
    earlier = latest;
    latest = next;
    return latest.study;
}

static bool changed(const struct study *study, GError **error)
{
    return error_input(error, "%s has changed since the run began, or differs on this host",
                       study_options(study)->data);
}

json_t *inputs_pack_set(const struct study *study, const struct image_set *set)
{
    g_autofree uint64_t *words = g_new0(uint64_t, set->count + 1);
    for (size_t i = 0; i < set->count; i++)
        words[i] = set->keys[i] | (set->labels && set->labels[i] ? LABEL_BIT : 0);
    g_autofree char *text = g_base64_encode((const guchar *)words, set->count * sizeof *words);
    g_autoptr(ImageSet) images = study_union(study, &set, 1);
    return json_pack("{ss ss}", "keys", text, "images", images->hash.text);
}

struct image_set *inputs_unpack_set(const struct study *study, const json_t *tree, GError **error)
{
    g_autoptr(ImageSet) set = g_new0(struct image_set, 1);
    gsize size;
    set->keys = (uint64_t *)(void *)g_base64_decode(tree_text(tree, "keys"), &size);
    set->count = size / sizeof *set->keys;
    set->labels = g_new0(bool, set->count + 1);
    uint64_t largest = 0;
    for (size_t i = 0; i < set->count; i++) {
        set->labels[i] = set->keys[i] & LABEL_BIT;
        set->keys[i] &= ~LABEL_BIT;
        largest = MAX(largest, set->keys[i]);
    }
    g_autoptr(Dataset) last = study_dataset(study, &largest, 1, NULL);
    g_autoptr(ImageSet) images =
        last ? study_union(study, (const struct image_set *[]){set}, 1) : NULL;
    if (images && strcmp(images->hash.text, tree_text(tree, "images")) == 0)
        return g_steal_pointer(&set);
    changed(study, error);
    return NULL;
}

const struct pool *inputs_pool(const json_t *inputs, GError **error)
{
    static struct pool *pool;
    const json_t *named = json_object_get(inputs, "pool");
    if (pool && strcmp(pool->hash.text, tree_text(named, "hash")) == 0)
        return pool;
    g_clear_pointer(&pool, pool_destroy);
    const struct study *study = inputs_study(inputs, error);
    int fold = tree_int(named, "fold");
    if (!study ||
        (fold < study_folds(study) && !(pool = study_pool(study, (uint64_t)tree_int(named, "seed"),
                                                          fold, tree_text(named, "level"), error))))
        return NULL;
    if (pool && strcmp(pool->hash.text, tree_text(named, "hash")) == 0)
        return pool;
    changed(study, error);
    return NULL;
}

struct facts *inputs_true_facts(const struct study *study, const struct image_set *set,
                                GError **error)
{
    g_autoptr(Dataset) dataset = study_dataset(study, set->keys, set->count, error);
    if (!dataset)
        return NULL;
    struct facts *facts = facts_create(study_schema(study));
    for (size_t i = 0; i < set->count; i++)
        facts_copy_scene(facts, dataset_truth(dataset), i);
    return facts;
}

struct dataset *inputs_images(const struct study *study, const uint64_t *keys, size_t count,
                              uint32_t *images, GError **error)
{
    /* A backbone's features are cached by data set, so the one that training used is preferred. */
    const struct dataset *base = study_base(study);
    for (size_t i = 0; i < count; i++)
        images[i] = (uint32_t)(base ? keys[i] : i);
    return base ? dataset_share(base) : study_dataset(study, keys, count, error);
}

static uint32_t *scene_of(const struct gathering *gathering, uint64_t key)
{
    const struct image_set *wanted = gathering->wanted;
    const uint64_t *found = bsearch(&key, wanted->keys, wanted->count, sizeof key, compare_keys);
    return found ? &gathering->scenes[found - wanted->keys] : NULL;
}

static void keep_wanted(void *context, const struct facts *facts, const uint64_t *keys)
{
    struct gathering *gathering = context;
    for (size_t i = 0; i < facts->scene_count; i++) {
        uint32_t *scene = scene_of(gathering, keys[i]);
        if (!scene || *scene)
            continue;
        facts_copy_scene(gathering->facts, facts, i);
        *scene = (uint32_t)gathering->facts->scene_count;
    }
}

struct gathering *inputs_gather(struct errand *errand, const struct schema *schema,
                                const json_t *shards, const struct image_set *wanted,
                                GError **error)
{
    g_autoptr(Gathering) gathering = g_new(struct gathering, 1);
    gathering->wanted = wanted;
    gathering->scenes = g_new0(uint32_t, gathering->wanted->count);
    gathering->facts = facts_create(schema);
    g_autoptr(BatchReader) reader = batch_reader_create(schema, keep_wanted, gathering);
    size_t index;
    json_t *shard;
    json_array_foreach (shards, index, shard)
        if (!errand_read_stream(errand, json_is_string(shard) ? json_string_value(shard) : "",
                                reader, error))
            return NULL;
    if (gathering->facts->scene_count == gathering->wanted->count)
        return g_steal_pointer(&gathering);
    error_failed(error, "the shards hold facts about only %zu of the %zu images",
                 gathering->facts->scene_count, gathering->wanted->count);
    return NULL;
}

void gathering_destroy(struct gathering *gathering)
{
    if (!gathering)
        return;

    facts_destroy(gathering->facts);
    g_free(gathering->scenes);
    g_free(gathering);
}

struct facts *gathering_select(const struct gathering *gathering, const struct image_set *set)
{
    struct facts *facts = facts_create(gathering->facts->schema);
    for (size_t i = 0; i < set->count; i++)
        facts_copy_scene(facts, gathering->facts, *scene_of(gathering, set->keys[i]) - 1);
    return facts;
}
