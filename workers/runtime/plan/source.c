#include "workers/runtime/plan/source.h"

#include <string.h>

#include "base/rng.h"
#include "workers/runtime/tasks/inputs.h"

/* A few seconds of work: small enough to share among cores, large enough to repay loading a model.
 */
enum { PIECE_IMAGES = 512 };

/* The images that the models of one seed and fold perceive. */
struct cohort {
    GPtrArray *pieces;
    GHashTable *piece_of;  /* from a key, which lies in its piece, to that piece */
    GHashTable *pieces_of; /* from a sample to an array of pieces */
};

static void free_sample(void *data)
{
    struct sample *sample = data;
    image_set_destroy(sample->set);
    json_decref(sample->packed);
    g_free(sample);
}

static void free_cohort(void *data)
{
    struct cohort *cohort = data;
    g_hash_table_unref(cohort->piece_of);
    g_hash_table_unref(cohort->pieces_of);
    g_ptr_array_unref(cohort->pieces);
    g_free(cohort);
}

static void free_rule(void *rule)
{
    rule_destroy(rule);
}

struct source *source_open(json_t *settings, GError **error)
{
    struct study *study = study_open(settings, error);
    if (!study)
        return NULL;
    struct source *source = g_new(struct source, 1);
    g_autoptr(json_t) schema = schema_to_json(study_schema(study));
    *source = (struct source){study,
                              json_incref(settings),
                              g_path_get_basename(study_options(study)->data),
                              hash_json(schema),
                              g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_rule),
                              g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_sample),
                              g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_cohort),
                              g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL)};
    return source;
}

void source_destroy(struct source *source)
{
    if (!source)
        return;
    g_hash_table_unref(source->cached);
    g_hash_table_unref(source->cohorts);
    g_hash_table_unref(source->samples);
    g_hash_table_unref(source->rules);
    json_decref(source->settings);
    g_free(source->name);
    study_destroy(source->study);
    g_free(source);
}

const struct rule *source_rule(struct source *source, const char *text, GError **error)
{
    struct rule *rule = g_hash_table_lookup(source->rules, text);
    if (!rule && (rule = rule_parse(study_label_schema(source->study), text, error)))
        g_hash_table_insert(source->rules, g_strdup(text), rule);
    return rule;
}

static struct sample *new_sample(const struct source *source, struct image_set *set)
{
    struct sample *sample = g_new(struct sample, 1);
    *sample = (struct sample){set, inputs_pack_set(source->study, set)};
    return sample;
}

/* Takes over `set`, which may be NULL. */
static const struct sample *keep(struct source *source, const char *name, struct image_set *set)
{
    struct sample *sample = set ? new_sample(source, set) : NULL;
    if (sample)
        g_hash_table_insert(source->samples, g_strdup(name), sample);
    return sample;
}

const struct sample *source_held_out(struct source *source, int fold)
{
    g_autofree char *name = g_strdup_printf("held out %d", fold);
    const struct sample *known = g_hash_table_lookup(source->samples, name);
    return known ? known : keep(source, name, study_held_out(source->study, fold));
}

const struct sample *source_validation(struct source *source, int fold, GError **error)
{
    g_autofree char *name = g_strdup_printf("validation %d", fold);
    const struct sample *known = g_hash_table_lookup(source->samples, name);
    return known ? known : keep(source, name, study_validation(source->study, fold, error));
}

const struct sample *source_test(struct source *source, const struct rule *rule, int fold,
                                 GError **error)
{
    g_autofree char *name = g_strdup_printf("test %p %d", (const void *)rule, fold);
    const struct sample *known = g_hash_table_lookup(source->samples, name);
    return known ? known
                 : keep(source, name, study_test_examples(source->study, rule, fold, error));
}

const struct sample *source_train(struct source *source, const struct rule *rule, int seed,
                                  int fold, int size, GError **error)
{
    g_autofree char *name =
        g_strdup_printf("train %p %d %d %d", (const void *)rule, seed, fold, size);
    const struct sample *known = g_hash_table_lookup(source->samples, name);
    return known
               ? known
               : keep(source, name,
                      study_train_examples(source->study, rule, (uint64_t)seed, fold, size, error));
}

const struct sample *source_described(struct source *source, const struct sample *sample,
                                      bool training, GError **error)
{
    if (!study_base(source->study))
        return sample;
    g_autofree char *name = g_strdup_printf("described %p", (const void *)sample);
    const struct sample *known = g_hash_table_lookup(source->samples, name);
    return known ? known
                 : keep(source, name, study_described(source->study, sample->set, training, error));
}

static struct cohort *cohort_of(struct source *source, int seed, int fold)
{
    g_autofree char *name = g_strdup_printf("%d %d", seed, fold);
    struct cohort *cohort = g_hash_table_lookup(source->cohorts, name);
    if (cohort)
        return cohort;
    cohort = g_new(struct cohort, 1);
    *cohort = (struct cohort){
        g_ptr_array_new_with_free_func(free_sample), g_hash_table_new(g_int64_hash, g_int64_equal),
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref)};
    g_hash_table_insert(source->cohorts, g_steal_pointer(&name), cohort);
    return cohort;
}

static void cut_new_pieces(const struct source *source, struct cohort *cohort,
                           const struct image_set *images)
{
    g_autofree uint64_t *fresh = g_new(uint64_t, images->count);
    size_t count = 0;
    for (size_t i = 0; i < images->count; i++)
        if (!g_hash_table_contains(cohort->piece_of, &images->keys[i]))
            fresh[count++] = images->keys[i];
    size_t pieces = (count + PIECE_IMAGES - 1) / PIECE_IMAGES;
    for (size_t p = 0; p < pieces; p++) {
        size_t first = count * p / pieces;
        const struct image_set part = {.keys = fresh + first,
                                       .count = count * (p + 1) / pieces - first};
        struct sample *piece =
            new_sample(source, study_union(source->study, (const struct image_set *[]){&part}, 1));
        g_ptr_array_add(cohort->pieces, piece);
        for (size_t i = 0; i < piece->set->count; i++)
            g_hash_table_insert(cohort->piece_of, &piece->set->keys[i], piece);
    }
}

const GPtrArray *source_pieces(struct source *source, const struct sample *sample, int seed,
                               int fold)
{
    struct cohort *cohort = cohort_of(source, seed, fold);
    GPtrArray *pieces = g_hash_table_lookup(cohort->pieces_of, sample);
    if (pieces)
        return pieces;
    g_autoptr(ImageSet) images =
        study_union(source->study, (const struct image_set *[]){sample->set}, 1);
    cut_new_pieces(source, cohort, images);
    pieces = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < images->count; i++) {
        struct sample *piece = g_hash_table_lookup(cohort->piece_of, &images->keys[i]);
        if (g_hash_table_add(seen, piece))
            g_ptr_array_add(pieces, piece);
    }
    g_hash_table_insert(cohort->pieces_of, (void *)sample, pieces);
    return pieces;
}

bool source_is_first_use(struct source *source, const char *cache, uint64_t key)
{
    uint64_t mixed = rng_keyed(g_str_hash(cache), key, 0).state; /* only estimates rest on it */
    return g_hash_table_add(source->cached, g_memdup2(&mixed, sizeof mixed));
}

struct hash source_digest(const struct source *source)
{
    g_autoptr(json_t) hashes = json_object();
    GHashTableIter each;
    void *sample;
    g_hash_table_iter_init(&each, source->samples);
    while (g_hash_table_iter_next(&each, NULL, &sample))
        json_object_set(hashes, ((const struct sample *)sample)->set->hash.text, json_true());
    return hash_json(hashes);
}
