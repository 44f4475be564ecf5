#include "workers/perception/diagnostics/swap.h"

#include <string.h>

#include "workers/perception/diagnostics/matching.h"

static void put_right(const struct schema_concept *entry, const float *actual, float *row)
{
    if (matching_knows(entry, actual))
        memcpy(row + entry->column, actual + entry->column, sizeof(float) * entry->width);
}

struct facts *swap_concept(const struct facts *truth, const struct facts *predicted, int concept)
{
    const struct schema_concept *entry = &predicted->schema->concepts[concept];
    struct facts *swapped = facts_create(predicted->schema);
    for (size_t scene = 0; scene < predicted->scene_count; scene++) {
        facts_copy_scene(swapped, predicted, scene);
        if (entry->scope == CONCEPT_OF_IMAGE) {
            put_right(entry, facts_image(truth, scene), facts_image(swapped, scene));
            continue;
        }
        struct matching matching;
        matching_find(&matching, truth, predicted, scene, 0);
        for (int i = 0; i < facts_objects_in(swapped, scene); i++)
            put_right(entry, matching.objects[i].actual, facts_object(swapped, scene, i));
    }
    return swapped;
}

struct facts *swap_presence(const struct facts *truth, const struct facts *predicted)
{
    const struct schema *schema = predicted->schema;
    struct facts *swapped = facts_create(schema);
    for (size_t scene = 0; scene < predicted->scene_count; scene++) {
        struct matching matching;
        matching_find(&matching, truth, predicted, scene, 0);
        facts_add_scene(swapped, facts_objects_in(truth, scene));
        memcpy(facts_image(swapped, scene), matching.whole.row,
               sizeof(float) * schema->image_width);
        for (int i = 0, kept = 0; i < matching.count; i++) {
            struct match match = matching.objects[i];
            if (!match.actual)
                continue;
            float *row = facts_object(swapped, scene, kept++);
            memcpy(row, match.row ? match.row : match.actual, sizeof(float) * schema->object_width);
            row[OBJECT_PRESENCE] = 1;
        }
    }
    return swapped;
}
