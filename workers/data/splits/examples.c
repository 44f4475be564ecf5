#include "workers/data/splits/examples.h"

#include "workers/data/recast.h"

/* Drawing gives up, after PATIENCE scenes, on a class that is rarer than one in RAREST. */
enum { BATCH = 2048, PATIENCE = 100 * 1000, RAREST = 10 * 1000 };
enum { USUAL_MOST = 5000 };

/* So many scenes of a stream are remembered, in about 100 MB. */
enum { MOST_KEPT = 100 * BATCH };

static const char *const class_names[] = {"negatives", "positives"};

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

static size_t share_of(const struct examples_request *request, size_t size, bool label)
{
    size_t positives = size / (request->negatives + 1);
    return label ? positives : size - positives;
}

static bool lacks(const struct examples *examples, const struct examples_request *request,
                  size_t size, bool label)
{
    if (!request->negatives)
        return examples->keys[false]->len + examples->keys[true]->len < size;
    return examples->keys[label]->len < share_of(request, size, label);
}

/* An image is no example if what the rule asks about it is not known. */
static bool is_decided(const struct dataset *dataset, size_t image, const bool *used)
{
    const struct facts *truth = dataset_truth(dataset);
    bool known = dataset_has_objects(dataset, image) || !recast_has_objects(truth->schema);
    for (int i = 0; known && i < truth->schema->concept_count; i++) {
        const struct schema_concept *entry = &truth->schema->concepts[i];
        if (used[i] && entry->scope == CONCEPT_OF_IMAGE)
            known = recast_is_known(entry, facts_image(truth, image));
        else if (used[i])
            for (int object = 0; known && object < facts_objects_in(truth, image); object++)
                known = recast_is_known(entry, facts_object(truth, image, object));
    }
    return known;
}

static bool check_minimum(const struct examples *examples, const struct examples_request *request,
                          GError **error)
{
    size_t positives = examples->keys[true]->len, negatives = examples->keys[false]->len;
    size_t least_negatives = request->min_positives * MAX(request->negatives, 1);
    bool rare = positives < request->min_positives;
    return (!rare && negatives >= least_negatives) ||
           error_input(
               error,
               "too few %s: the rule holds for %zu of the %zu images with known labels that "
               "are set aside for %s, and min_positives asks for %zu positives and %zu "
               "negatives; choose %s",
               class_names[rare], positives, positives + negatives, request->setting,
               request->min_positives, least_negatives,
               rare ? "a commoner rule, more data, or overlap: true"
                    : "a rarer rule, or set negatives: 0");
}

static bool keep_ratio(struct examples *examples, const struct examples_request *request,
                       GError **error)
{
    size_t positives = examples->keys[true]->len, negatives = examples->keys[false]->len;
    size_t most = request->negatives
                      ? MIN(positives, negatives / request->negatives) * (request->negatives + 1)
                      : positives + negatives;
    size_t size = request->size ? request->size : MIN(most, USUAL_MOST);
    if (lacks(examples, request, size, true) || lacks(examples, request, size, false))
        return error_input(error,
                           "%s is %zu, but the images set aside for it have %zu positives and %zu "
                           "negatives; use at most %zu, or 0 for all that there are",
                           request->setting, size, positives, negatives, most);
    for (int label = 0; request->negatives && label < 2; label++)
        g_array_set_size(examples->keys[label], (unsigned)share_of(request, size, label));
    return true;
}

bool examples_from_list(struct examples *examples, const struct examples_request *request,
                        const struct dataset *dataset, const GArray *images, GError **error)
{
    bool used[SCHEMA_MAX_CONCEPTS] = {false};
    rule_mark_concepts(request->rule, used);
    size_t room = request->negatives ? SIZE_MAX : request->size ? request->size : USUAL_MOST;
    begin(examples);
    for (unsigned i = 0; room && i < images->len; i++) {
        uint64_t key = g_array_index(images, uint32_t, i);
        if (!is_decided(dataset, key, used))
            continue;
        g_array_append_val(examples->keys[rule_holds(request->rule, dataset_truth(dataset), key)],
                           key);
        room--;
    }
    return check_minimum(examples, request, error) && keep_ratio(examples, request, error);
}

bool examples_from_stream(struct examples *examples, const struct examples_request *request,
                          struct stream *memory, struct rendering rendering, uint32_t stream,
                          GError **error)
{
    g_autoptr(Schema) schema = rendering.style->schema();
    g_autoptr(Facts) passing = facts_create(schema);
    size_t size = request->size;
    begin(examples);
    for (uint32_t drawn = 0;
         lacks(examples, request, size, true) || lacks(examples, request, size, false);
         drawn += BATCH) {
        bool wanted = lacks(examples, request, size, true);
        size_t found = examples->keys[wanted]->len;
        if ((drawn >= PATIENCE && found < drawn / RAREST) || drawn > UINT32_MAX - BATCH)
            return error_input(error,
                               "too few %s: the rule %s for only %zu of %u random scenes, and "
                               "examples are drawn down to one in %d",
                               class_names[wanted], wanted ? "holds" : "fails", found, drawn,
                               RAREST);
        uint64_t key = rendered_key(stream, drawn);
        bool kept = drawn < MOST_KEPT;
        facts_clear(passing);
        if (!kept)
            stream_annotate(rendering, key, BATCH, passing);
        const struct facts *scenes =
            kept ? stream_start(memory, rendering, stream, drawn + BATCH) : passing;
        for (size_t i = 0; i < BATCH; i++, key++) {
            bool label = rule_holds(request->rule, scenes, kept ? drawn + i : i);
            if (lacks(examples, request, size, label))
                g_array_append_val(examples->keys[label], key);
        }
    }
    return check_minimum(examples, request, error);
}
