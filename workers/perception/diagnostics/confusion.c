#include "workers/perception/diagnostics/confusion.h"

#include <math.h>

#include "workers/perception/diagnostics/describe.h"
#include "workers/perception/diagnostics/matching.h"

enum {
    BINS = 15,
    MOST_VALUES = 100,
    MOST_CELLS = 100000, /* so that a result fits in a message */
};

struct counts {
    int values;
    size_t *cells; /* [values][values + 1], or NULL if there would be too many */
    struct bin {
        size_t cases, right;
        double confidence;
    } bins[BINS];
};

static void add_case(struct counts *counts, float confidence, bool right)
{
    struct bin *bin = &counts->bins[CLAMP((int)((double)confidence * BINS), 0, BINS - 1)];
    bin->cases++;
    bin->right += right;
    bin->confidence += confidence;
}

static void count_value(struct counts *counts, const struct schema_concept *entry,
                        struct match match)
{
    if (entry->kind != CONCEPT_CATEGORICAL || !matching_knows(entry, match.actual))
        return;
    int wanted = facts_value(entry, match.actual);
    int value = match.row ? facts_value(entry, match.row) : -1;
    if (value >= 0)
        add_case(counts, match.row[entry->column + value], value == wanted);
    if (counts->cells)
        counts->cells[wanted * (entry->width + 1) + (value < 0 ? entry->width : value)]++;
}

static void count_presence(struct counts *counts, struct match match)
{
    if (match.actual || match_is_present(match))
        counts->cells[(match.actual != NULL) * (counts->values + 1) + match_is_present(match)]++;
}

/* `counts` are each concept's and then those of presence. */
static void count_scene(struct counts *counts, const struct facts *truth,
                        const struct facts *predicted, size_t scene)
{
    const struct schema *schema = truth->schema;
    struct matching matching;
    matching_find(&matching, truth, predicted, scene, FACTS_PRESENT);
    for (int c = 0; c < schema->concept_count; c++) {
        const struct schema_concept *entry = &schema->concepts[c];
        if (entry->scope == CONCEPT_OF_IMAGE)
            count_value(&counts[c], entry, matching.whole);
        for (int i = 0; entry->scope == CONCEPT_OF_OBJECT && i < matching.count; i++)
            count_value(&counts[c], entry, matching.objects[i]);
    }
    struct counts *presence = &counts[schema->concept_count];
    for (int i = 0; i < matching.count; i++)
        count_presence(presence, matching.objects[i]);
    /* A doubtful object can be real too. */
    matching_find(&matching, truth, predicted, scene, 0);
    for (int i = 0; i < facts_objects_in(predicted, scene); i++)
        add_case(presence, matching.objects[i].row[OBJECT_PRESENCE],
                 matching.objects[i].actual != NULL);
}

/* Adds the counts to `entry`, and returns it. */
static json_t *with_counts(json_t *entry, const struct counts *counts)
{
    json_t *rows = counts->cells ? json_array() : NULL, *bins = json_array();
    for (int wanted = 0; rows && wanted < counts->values; wanted++) {
        const size_t *cells = counts->cells + wanted * (counts->values + 1);
        json_t *row = json_array();
        for (int value = 0; value <= counts->values; value++)
            json_array_append_new(row, json_integer((json_int_t)cells[value]));
        json_array_append_new(rows, row);
    }
    for (const struct bin *bin = counts->bins; bin < counts->bins + BINS; bin++)
        json_array_append_new(bins, json_pack("[IIf]", (json_int_t)bin->cases,
                                              (json_int_t)bin->right, bin->confidence));
    json_object_update_new(entry, json_pack("{so* so}", "confusion", rows, "calibration", bins));
    return entry;
}

json_t *confusion_of_concepts(const struct facts *truth, const struct facts *predicted)
{
    const struct schema *schema = truth->schema;
    g_autofree struct counts *counts = g_new0(struct counts, schema->concept_count + 1);
    size_t presence[2][3] = {{0}};
    counts[schema->concept_count] = (struct counts){.values = 2, .cells = (size_t *)presence};
    for (int c = 0, cells = 0; c < schema->concept_count; c++) {
        int values = counts[c].values = schema->concepts[c].width;
        if (values <= MOST_VALUES && (cells += values * (values + 1)) <= MOST_CELLS)
            counts[c].cells = g_new0(size_t, values * (values + 1));
    }
    for (size_t scene = 0; scene < truth->scene_count; scene++)
        count_scene(counts, truth, predicted, scene);
    json_t *concepts = json_array();
    for (int c = 0; c < schema->concept_count; c++) {
        if (schema->concepts[c].kind == CONCEPT_CATEGORICAL)
            json_array_append_new(concepts, with_counts(describe_concept(schema, c), &counts[c]));
        g_free(counts[c].cells);
    }
    if (truth->object_count > 0)
        json_array_append_new(concepts,
                              with_counts(json_pack("{ss ss s[ss]}", "name", "presence", "scope",
                                                    "presence", "values", "absent", "present"),
                                          &counts[schema->concept_count]));
    return concepts;
}
