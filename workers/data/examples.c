#include "workers/data/examples.h"

#include "base/cores.h"
#include "workers/data/readers/rendered.h"
#include "workers/data/render/scene.h"

/* Drawing gives up, after PATIENCE scenes, on a class that is rarer than one in RAREST. */
enum { BATCH = 2048, PATIENCE = 100 * 1000, RAREST = 10 * 1000 };

void examples_clear(struct examples *examples)
{
    for (int label = 0; label < 2; label++)
        g_clear_pointer(&examples->keys[label], g_array_unref);
}

static void begin(struct examples *examples)
{
    for (int label = 0; label < 2; label++)
        examples->keys[label] = g_array_new(FALSE, FALSE, sizeof(uint64_t));
}

static size_t share_of(size_t size, bool label)
{
    size_t positives = size / EXAMPLES_PER_POSITIVE;
    return label ? positives : size - positives;
}

static bool lacks(const struct examples *examples, size_t size, bool label)
{
    return examples->keys[label]->len < share_of(size, label);
}

bool examples_from_list(struct examples *examples, const struct examples_request *request,
                        const struct facts *truth, const GArray *images, GError **error)
{
    begin(examples);
    for (unsigned i = 0; i < images->len; i++) {
        uint64_t key = g_array_index(images, uint32_t, i);
        g_array_append_val(examples->keys[rule_holds(request->rule, truth, key)], key);
    }
    size_t positives = examples->keys[true]->len, negatives = examples->keys[false]->len;
    size_t usable = MIN(positives, negatives / (EXAMPLES_PER_POSITIVE - 1));
    size_t size = request->size ? request->size : usable * EXAMPLES_PER_POSITIVE;
    if (usable < request->min_positives)
        return error_input(error,
                           "too few %s: the rule holds for %zu of the %u images set aside for %s, "
                           "and min_positives asks for %zu positives with four negatives each; "
                           "choose a %s rule or more data",
                           usable == positives ? "positives" : "negatives", positives, images->len,
                           request->setting, request->min_positives,
                           usable == positives ? "commoner" : "rarer");
    if (lacks(examples, size, true) || lacks(examples, size, false))
        return error_input(error,
                           "%s %zu needs %zu positives and %zu negatives, but the images set aside "
                           "for it have %zu and %zu; use at most %zu, or 0 for all that there are",
                           request->setting, size, share_of(size, true), share_of(size, false),
                           positives, negatives, usable * EXAMPLES_PER_POSITIVE);
    for (int label = 0; label < 2; label++)
        g_array_set_size(examples->keys[label], (unsigned)share_of(size, label));
    return true;
}

static void label_batch(const struct rule *rule, const struct schema *schema, uint64_t seed,
                        uint64_t first, bool labels[BATCH])
{
#pragma omp parallel num_threads(cores_available())
    {
        g_autoptr(Facts) facts = facts_create(schema);
#pragma omp for schedule(dynamic, 64)
        for (int i = 0; i < BATCH; i++) {
            struct scene scene;
            scene_sample(&scene, seed, first + i);
            facts_clear(facts);
            scene_annotate(&scene, facts);
            labels[i] = rule_holds(rule, facts, 0);
        }
    }
}

bool examples_from_stream(struct examples *examples, const struct examples_request *request,
                          uint64_t seed, uint32_t stream, GError **error)
{
    g_autoptr(Schema) schema = clevr_schema();
    size_t size = request->size;
    begin(examples);
    for (uint32_t drawn = 0; lacks(examples, size, true) || lacks(examples, size, false);
         drawn += BATCH) {
        bool wanted = lacks(examples, size, true);
        size_t found = examples->keys[wanted]->len;
        if ((drawn >= PATIENCE && found < drawn / RAREST) || drawn > UINT32_MAX - BATCH)
            return error_input(error,
                               "too few %s: the rule %s for only %zu of %u random scenes, and "
                               "examples are drawn down to one in %d",
                               wanted ? "positives" : "negatives", wanted ? "holds" : "fails",
                               found, drawn, RAREST);
        bool labels[BATCH];
        uint64_t key = rendered_key(stream, drawn);
        label_batch(request->rule, schema, seed, key, labels);
        for (int i = 0; i < BATCH; i++, key++)
            if (lacks(examples, size, labels[i]))
                g_array_append_val(examples->keys[labels[i]], key);
    }
    return true;
}
