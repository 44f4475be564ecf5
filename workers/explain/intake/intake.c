#include "workers/explain/intake/intake.h"

#include <string.h>

#include "workers/data/splits/scarce.h"
#include "workers/data/words.h"
#include "workers/explain/intake/division.h"
#include "workers/explain/intake/meanings.h"
#include "workers/perception/perceiver.h"

static uint32_t image_of(const struct intake *intake, size_t index)
{
    return g_array_index(intake->images, uint32_t, index);
}

/* Of two classes, the one that is named as a finding would be, or else the rarer in training. */
static bool choose_positive(struct intake *intake, GError **error)
{
    const char *const *classes = (const char *const *)intake->labels.classes->pdata;
    const char *given = intake->request->options.positive;
    bool two = intake->labels.classes->len == 2;
    intake->positive = -1;
    if (!g_str_equal(given, "auto")) {
        if (!two)
            return error_input(error, "'positive' is for two classes, and there are more");
        intake->positive = words_find(classes, given);
        return intake->positive >= 0 || error_unknown(error, "class", given, classes);
    }
    if (!two)
        return true;
    size_t counts[2] = {0};
    for (unsigned i = 0; i < intake->images->len; i++) {
        uint32_t image = image_of(intake, i);
        if (intake->parts[image] == DATASET_TRAIN && intake->labels.of_image[image] >= 0)
            counts[intake->labels.of_image[image]]++;
    }
    intake->positive = counts[1] <= counts[0];
    for (int label = 0; label < 2; label++) {
        g_autofree char *denial = g_strconcat("not ", classes[label], NULL);
        if (words_find(WORDS("yes", "1", "positive", "malignant", "melanoma"), classes[label]) >=
                0 ||
            g_str_equal(denial, classes[!label]))
            intake->positive = label;
    }
    return true;
}

static bool choose_cases(struct intake *intake, GError **error)
{
    if (!labels_read(&intake->labels, intake->dataset, intake->request, error))
        return false;
    intake->parts = division_make(intake->dataset, &intake->labels,
                                  (uint64_t)intake->request->data_seed, error);
    if (!intake->parts)
        return false;
    for (uint32_t image = 0; image < dataset_truth(intake->dataset)->scene_count; image++)
        if (intake->parts[image] >= 0)
            g_array_append_val(intake->images, image);
    return choose_positive(intake, error);
}

struct intake *intake_open(const struct explain_request *request, GError **error)
{
    g_autoptr(Intake) intake = g_new0(struct intake, 1);
    intake->request = request;
    intake->images = g_array_new(false, false, sizeof(uint32_t));
    if (!(intake->dataset = dataset_open(request->data, error)))
        return NULL;
    if (choose_cases(intake, error))
        return g_steal_pointer(&intake);
    g_prefix_error(error, "%s: ", request->data);
    return NULL;
}

void intake_destroy(struct intake *intake)
{
    if (!intake)
        return;
    dataset_destroy(intake->dataset);
    labels_clear(&intake->labels);
    g_array_unref(intake->images);
    g_free(intake->parts);
    g_free(intake);
}

/* Returns the id of each case: its name in the data, or its file's, or else its number from 1.
 * Names that repeat get their part in front, and if that is not enough, their number behind. */
static GPtrArray *name_cases(const struct intake *intake)
{
    for (int effort = 0;; effort++) {
        g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
        g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
        for (unsigned i = 0; i < intake->images->len; i++) {
            uint32_t image = image_of(intake, i);
            const char *name = dataset_name(intake->dataset, image);
            const char *file = dataset_file(intake->dataset, image);
            g_autofree char *own = name && *name ? g_strdup(name)
                                   : file        ? g_filename_display_basename(file)
                                                 : g_strdup_printf("%u", image + 1);
            char *id = effort == 0 ? g_steal_pointer(&own)
                       : effort == 1
                           ? g_strjoin("/", dataset_part_names[intake->parts[image]], own, NULL)
                           : g_strdup_printf("%s#%u", own, image + 1);
            g_ptr_array_add(ids, id);
            g_hash_table_add(seen, id);
        }
        if (g_hash_table_size(seen) == ids->len)
            return g_steal_pointer(&ids);
    }
}

struct hash intake_hash(const struct intake *intake)
{
    const struct facts *truth = dataset_truth(intake->dataset);
    g_autoptr(GPtrArray) ids = name_cases(intake);
    g_autoptr(json_t) tree =
        json_pack("[sos]", dataset_hash(intake->dataset).text, schema_to_json(truth->schema),
                  hash_bytes(intake->parts, truth->scene_count).text);
    for (unsigned i = 0; i < ids->len; i++)
        json_array_append_new(tree, json_string(ids->pdata[i]));
    return hash_json(tree);
}

/* Returns a scene for each case. */
static struct facts *gather_facts(const struct intake *intake, GError **error)
{
    const struct explain_request *request = intake->request;
    const uint32_t *images = (const uint32_t *)(void *)intake->images->data;
    if (!*request->options.perception)
        return facts_select(dataset_truth(intake->dataset), images, intake->images->len);
    g_autoptr(Perceiver) perceiver =
        dataset_need_images(intake->dataset, error)
            ? perceiver_open(request->options.perception, request->device, request->threads, error)
            : NULL;
    if (!perceiver)
        return NULL;
    if (request->cache)
        perceiver_use_cache(perceiver, request->cache);
    g_autoptr(Facts) facts = facts_create(perceiver_schema(perceiver));
    return perceiver_run_dataset(perceiver, intake->dataset, images, intake->images->len, facts,
                                 error)
               ? g_steal_pointer(&facts)
               : NULL;
}

static bool choose_concepts(const struct intake *intake, const struct schema *schema, bool *kept,
                            GError **error)
{
    bool all = g_str_equal(intake->request->concepts, "all");
    for (int i = 0; i < schema->concept_count; i++)
        kept[i] = all;
    g_auto(GStrv) names = g_strsplit(all ? "" : intake->request->concepts, ",", -1);
    for (char **name = names; *name; name++) {
        int index = schema_need(schema, g_strstrip(*name), "concept", error);
        if (index < 0)
            return false;
        kept[index] = true;
    }
    int target = intake->labels.target ? schema_find(schema, intake->labels.target) : -1;
    if (target >= 0)
        kept[target] = false;
    return true;
}

static json_t *derive_concepts(const struct intake *intake, const struct facts *facts,
                               struct lexicon *lexicon, GError **error)
{
    bool kept[SCHEMA_MAX_CONCEPTS];
    if (!choose_concepts(intake, facts->schema, kept, error))
        return NULL;
    g_autofree uint32_t *scenes = g_new(uint32_t, facts->scene_count);
    g_autofree int *labels = g_new(int, facts->scene_count);
    struct examples_of_classes examples = {facts, kept, scenes, labels, 0, lexicon->class_count};
    for (uint32_t i = 0; i < facts->scene_count; i++) {
        uint32_t image = image_of(intake, i);
        if (intake->parts[image] == DATASET_TRAIN && intake->labels.of_image[image] >= 0) {
            labels[examples.count] = intake->labels.of_image[image];
            scenes[examples.count++] = i;
        }
    }
    g_autoptr(json_t) meanings =
        meanings_derive(examples, intake->request->options.conjunctions, lexicon, error);
    if (meanings && !lexicon->count) {
        error_input(error, "the training cases have labels but no concepts. A model from "
                           "`groundwork train` can supply them: give it with --model, or in a job "
                           "as explain.perception");
        return NULL;
    }
    return g_steal_pointer(&meanings);
}

/* `facts` may have columns that are no concepts here, and cannot make a whole case bare. */
static void mark_bare(struct cases *cases, const struct facts *facts)
{
    g_autofree bool *described = scarce_find_described(facts);
    for (size_t i = 0; i < cases->count; i++) {
        int unknown = 0;
        for (int term = 0; term < cases->lexicon->count; term++)
            unknown += cases_findings(cases, i)[term] == FINDING_UNKNOWN;
        cases->entries[i].bare = unknown == cases->lexicon->count || (unknown && !described[i]);
    }
}

struct cases *intake_cases(const struct intake *intake, json_t **meanings, GError **error)
{
    g_autoptr(Facts) facts = gather_facts(intake, error);
    if (!facts)
        return NULL;
    g_autoptr(Lexicon) lexicon =
        lexicon_create((const char *const *)intake->labels.classes->pdata, intake->positive);
    if (!(*meanings = derive_concepts(intake, facts, lexicon, error))) {
        g_prefix_error(error, "%s: ", intake->request->data);
        return NULL;
    }
    g_autoptr(Cases) cases = cases_create(lexicon);
    g_autoptr(GPtrArray) ids = name_cases(intake);
    g_autofree bool *has_objects = g_new(bool, ids->len);
    for (unsigned i = 0; i < ids->len; i++) {
        uint32_t image = image_of(intake, i);
        const char *file = dataset_file(intake->dataset, image);
        g_autofree char *path = file ? g_canonicalize_filename(file, NULL) : NULL;
        cases_add(cases, ids->pdata[i], path, (enum dataset_part)intake->parts[image],
                  intake->labels.of_image[image]);
        has_objects[i] = dataset_has_objects(intake->dataset, image);
    }
    meanings_find(*meanings, facts, *intake->request->options.perception ? NULL : has_objects,
                  cases->findings);
    mark_bare(cases, facts);
    g_autoptr(GArray) teachers = cases_annotated(cases, DATASET_TRAIN);
    if (teachers->len)
        return g_steal_pointer(&cases);
    error_input(error, "%s: no training case has both a label and its concepts",
                intake->request->data);
    return NULL;
}
