#include "workers/explain/explainer.h"

#include <math.h>

#include "workers/nn/tensor_file.h"

enum { MOST_TENSORS = 7, MOST_FEATURES = 1 << 16 };

/* A tensor of the file, and where it lies in memory. */
struct part {
    const char *name;
    int rows, columns;
    float *values;
};

void explainer_destroy(struct explainer *explainer)
{
    if (!explainer)
        return;
    narrator_destroy(explainer->narrator);
    rules_destroy(explainer->rules);
    json_decref(explainer->meanings);
    json_decref(explainer->eyes);
    g_free(explainer);
}

struct chain explainer_tell(const struct explainer *explainer, const int8_t *findings)
{
    return budget_chain(explainer->rules, explainer->budget, findings,
                        rules_diagnose_findings(explainer->rules, findings));
}

static int list_parts(const struct explainer *explainer, struct part parts[MOST_TENSORS])
{
    struct rules *rules = explainer->rules;
    struct narrator *narrator = explainer->narrator;
    int classes = rules->lexicon->class_count, concepts = rules->lexicon->count, count = 0;
    parts[count++] = (struct part){"rules.weights", rules->count + 1, classes, rules->weights};
    parts[count++] = (struct part){"rules.prevalence", classes + 1, concepts, rules->prevalence};
    parts[count++] = (struct part){"rules.lean", 1, 1, &rules->lean};
    if (!narrator)
        return count;
    int width = (int)narrator->probes->width;
    parts[count++] = (struct part){"probes.scaling", 2, width, narrator->probes->scaling};
    parts[count++] =
        (struct part){"probes.weights", concepts + classes, width + 1, narrator->probes->weights};
    parts[count++] = (struct part){"steps", classes, sizeof(struct steps) / sizeof(float),
                                   (float *)narrator->steps};
    parts[count++] =
        (struct part){"mixes", 2, sizeof(struct mix) / sizeof(float), (float *)narrator->mixes};
    return count;
}

bool explainer_write(const struct explainer *explainer, const char *folder, GError **error)
{
    const struct rules *rules = explainer->rules;
    json_t *gates = json_array();
    for (const struct gate *gate = rules->gates; gate < rules->gates + rules->count; gate++)
        json_array_append_new(gates, json_pack("[iii]", gate->a, gate->b, gate->table));
    g_autoptr(TensorFile) file = tensor_file_create();
    tensor_file_add_note(file, "explainer",
                         json_pack("{si so sO so si sf sO}", "version", EXPLAINER_VERSION,
                                   "lexicon", lexicon_to_json(rules->lexicon), "meanings",
                                   explainer->meanings, "gates", gates, "statements",
                                   explainer->budget.statements, "certainty",
                                   explainer->budget.certainty, "eyes", explainer->eyes));
    struct part parts[MOST_TENSORS];
    for (int i = 0, count = list_parts(explainer, parts); i < count; i++)
        tensor_file_add(file, parts[i].name, (const int[]){parts[i].rows, parts[i].columns, 0},
                        parts[i].values);
    g_autofree char *path = g_build_filename(folder, EXPLAINER_FILE, NULL);
    return tensor_file_write(file, path, error);
}

static struct rules *read_gates(const struct lexicon *lexicon, const json_t *gates)
{
    g_autoptr(Rules) rules = rules_create(lexicon, (int)json_array_size(gates));
    for (int i = 0; i < rules->count; i++) {
        int a = 0, b = 0, table = 0;
        if (json_unpack(json_array_get(gates, (size_t)i), "[iii]", &a, &b, &table) != 0 ||
            MIN(MIN(a, b), table) < 0 || MAX(a, b) >= lexicon->count || table > GATE_ALL)
            return NULL;
        rules->gates[i] = (struct gate){(int16_t)a, (int16_t)b, (uint8_t)table};
    }
    return g_steal_pointer(&rules);
}

/* Makes an explainer of the right shape, or returns NULL if the note is damaged. */
static struct explainer *read_note(json_t *note, int features)
{
    g_autoptr(Explainer) explainer = g_new0(struct explainer, 1);
    g_autoptr(Lexicon) lexicon = lexicon_from_json(json_object_get(note, "lexicon"), NULL);
    struct budget *budget = &explainer->budget;
    if (!lexicon ||
        json_unpack(note, "{si sF}", "statements", &budget->statements, "certainty",
                    &budget->certainty) != 0 ||
        budget->statements < 0 || budget->statements > BUDGET_MOST || budget->certainty < 0.5 ||
        budget->certainty >= 1 || features > MOST_FEATURES)
        return NULL;
    explainer->meanings = json_incref(json_object_get(note, "meanings"));
    explainer->eyes = json_incref(json_object_get(note, "eyes"));
    explainer->rules = read_gates(lexicon, json_object_get(note, "gates"));
    if (!explainer->rules || json_array_size(explainer->meanings) != (size_t)lexicon->count)
        return NULL;
    if (features > 0) {
        explainer->narrator = g_new0(struct narrator, 1);
        explainer->narrator->probes = probes_create(lexicon, (size_t)features);
        explainer->narrator->steps = g_new0(struct steps, lexicon->class_count);
    }
    return g_steal_pointer(&explainer);
}

static bool read_parts(struct explainer *explainer, const struct tensor_file *file)
{
    const struct lexicon *lexicon = explainer->rules->lexicon;
    struct part parts[MOST_TENSORS];
    for (int i = 0, count = list_parts(explainer, parts); i < count; i++) {
        size_t size = (size_t)parts[i].rows * (size_t)parts[i].columns;
        if (!tensor_file_get(file, parts[i].name, parts[i].values, size, NULL))
            return false;
        for (size_t j = 0; j < size; j++)
            if (!isfinite(parts[i].values[j]))
                return false;
    }
    for (int label = 0; explainer->narrator && label < lexicon->class_count; label++)
        if (!steps_fit_lexicon(&explainer->narrator->steps[label], lexicon))
            return false;
    return true;
}

struct explainer *explainer_read(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, EXPLAINER_FILE, NULL);
    g_autoptr(TensorFile) file = tensor_file_read(path, error);
    if (!file)
        return NULL;
    g_autoptr(json_t) note = tensor_file_note(file, "explainer");
    if (json_integer_value(json_object_get(note, "version")) != EXPLAINER_VERSION) {
        error_input(error, "%s: not an explainer of version %d; run `groundwork explain` again",
                    path, EXPLAINER_VERSION);
        return NULL;
    }
    g_autoptr(Explainer) explainer = read_note(note, tensor_file_extent(file, "probes.scaling", 1));
    if (explainer && read_parts(explainer, file))
        return g_steal_pointer(&explainer);
    error_input(error, "%s: the explainer is damaged", path);
    return NULL;
}
