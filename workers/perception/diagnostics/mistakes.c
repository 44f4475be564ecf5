#include "workers/perception/diagnostics/mistakes.h"

#include <stdlib.h>

#include "base/moments.h"
#include "workers/perception/diagnostics/describe.h"
#include "workers/perception/diagnostics/matching.h"
#include "workers/perception/diagnostics/paint.h"

struct mark {
    int mistakes;
    float gravity; /* the sum over them of a number from 0 to 1 */
    uint32_t scene;
};

static float deviation_of(const struct facts *truth, const struct schema_concept *entry)
{
    struct facts_rows rows = facts_rows(truth, entry->scope);
    struct moments moments = {0};
    for (size_t i = 0; i < rows.count; i++)
        if (isfinite(rows.values[i * rows.width + entry->column]))
            moments_add(&moments, rows.values[i * rows.width + entry->column]);
    return (float)moments_deviation(moments);
}

void marker_fit(struct marker *marker, const struct facts *truth)
{
    marker->has_objects = truth->object_count > 0;
    for (int c = 0; c < truth->schema->concept_count; c++)
        marker->tolerances[c] = deviation_of(truth, &truth->schema->concepts[c]) / 2;
}

/* How badly wrong a value is, up to 1; 0 if it is right or cannot be checked. */
static float gravity_of(const struct marker *marker, const struct schema *schema, int concept,
                        struct match match)
{
    const struct schema_concept *entry = &schema->concepts[concept];
    if (entry->kind == CONCEPT_POSITION || !match.row || !matching_knows(entry, match.actual))
        return 0;
    if (entry->kind == CONCEPT_NUMERIC) {
        float miss = fabsf(match.row[entry->column] - match.actual[entry->column]);
        return miss > marker->tolerances[concept] ? 1 - marker->tolerances[concept] / miss : 0;
    }
    int wanted = facts_value(entry, match.actual);
    return facts_value(entry, match.row) == wanted ? 0 : 1 - match.row[entry->column + wanted];
}

static void add_mistake(struct mark *mark, float gravity)
{
    mark->mistakes += gravity > 0;
    mark->gravity += gravity;
}

static void mark_row(const struct marker *marker, const struct schema *schema,
                     enum concept_scope scope, struct match match, struct mark *mark)
{
    for (int c = 0; c < schema->concept_count; c++)
        if (schema->concepts[c].scope == scope)
            add_mistake(mark, gravity_of(marker, schema, c, match));
}

static struct mark mark_scene(const struct marker *marker, const struct schema *schema,
                              const struct matching *matching)
{
    struct mark mark = {0};
    mark_row(marker, schema, CONCEPT_OF_IMAGE, matching->whole, &mark);
    for (int i = 0; marker->has_objects && i < matching->count; i++) {
        struct match match = matching->objects[i];
        if (!match.row)
            add_mistake(&mark, 1);
        else if (!match.actual && match_is_present(match))
            add_mistake(&mark, match.row[OBJECT_PRESENCE]);
        mark_row(marker, schema, CONCEPT_OF_OBJECT, match, &mark);
    }
    return mark;
}

static int worst_first(const void *left, const void *right)
{
    const struct mark *a = left, *b = right;
    if (a->mistakes != b->mistakes)
        return b->mistakes - a->mistakes;
    if (a->gravity != b->gravity)
        return a->gravity > b->gravity ? -1 : 1;
    return (a->scene > b->scene) - (a->scene < b->scene);
}

int mistakes_choose(const struct marker *marker, const struct facts *truth,
                    const struct facts *predicted,
                    uint32_t scenes[MISTAKES_WORST + MISTAKES_FLAWLESS])
{
    g_autofree struct mark *marks = g_new(struct mark, truth->scene_count + 1);
    for (uint32_t scene = 0; scene < truth->scene_count; scene++) {
        struct matching matching;
        matching_find(&matching, truth, predicted, scene, FACTS_PRESENT);
        marks[scene] = mark_scene(marker, truth->schema, &matching);
        marks[scene].scene = scene;
    }
    qsort(marks, truth->scene_count, sizeof *marks, worst_first);
    int count = 0, flawless = 0;
    for (size_t i = 0; i < truth->scene_count; i++)
        if (marks[i].mistakes > 0 ? i < MISTAKES_WORST : flawless++ < MISTAKES_FLAWLESS)
            scenes[count++] = marks[i].scene;
    return count;
}

static json_t *describe_facts(const struct marker *marker, const struct schema *schema,
                              enum concept_scope scope, struct match match)
{
    json_t *facts = json_array();
    for (int c = 0; c < schema->concept_count; c++) {
        const struct schema_concept *entry = &schema->concepts[c];
        if (entry->scope != scope || entry->kind == CONCEPT_POSITION)
            continue;
        g_autofree char *actual = describe_value(entry, match.actual);
        g_autofree char *seen = describe_value(entry, match.row);
        json_t *probability =
            seen && entry->kind == CONCEPT_CATEGORICAL
                ? json_real(match.row[entry->column + facts_value(entry, match.row)])
                : NULL;
        json_array_append_new(facts,
                              json_pack("{ss ss* ss* so* sb}", "concept", entry->name, "true",
                                        actual, "predicted", seen, "probability", probability,
                                        "wrong", gravity_of(marker, schema, c, match) > 0));
    }
    return facts;
}

static json_t *describe_object(const struct marker *marker, const struct schema *schema,
                               struct match match, int number)
{
    struct mark mark = {0};
    mark_row(marker, schema, CONCEPT_OF_OBJECT, match, &mark);
    const char *state = !match.row      ? "missed"
                        : !match.actual ? "invented"
                        : mark.mistakes ? "wrong"
                                        : "right";
    const float *place = match.row ? match.row : match.actual;
    g_autofree char *colour = match.row ? g_strdup_printf("#%06x", paint_colour(number)) : NULL;
    return json_pack("{ss so* so* so* ss* so}", "state", state, "x", json_real(place[OBJECT_X]),
                     "y", json_real(place[OBJECT_Y]), "presence",
                     match.row ? json_real(match.row[OBJECT_PRESENCE]) : NULL, "colour", colour,
                     "facts", describe_facts(marker, schema, CONCEPT_OF_OBJECT, match));
}

json_t *mistakes_describe(const struct marker *marker, const struct facts *truth,
                          const struct facts *predicted, size_t scene)
{
    const struct schema *schema = truth->schema;
    struct matching matching;
    matching_find(&matching, truth, predicted, scene, FACTS_PRESENT);
    json_t *objects = json_array();
    for (int i = 0; marker->has_objects && i < matching.count; i++)
        if (matching.objects[i].actual || match_is_present(matching.objects[i]))
            json_array_append_new(objects, describe_object(marker, schema, matching.objects[i], i));
    return json_pack("{si so so}", "mistakes", mark_scene(marker, schema, &matching).mistakes,
                     "objects", objects, "facts",
                     describe_facts(marker, schema, CONCEPT_OF_IMAGE, matching.whole));
}
