#include "workers/perception/diagnostics/matching.h"

#include "workers/perception/pairing.h"

void matching_find(struct matching *matching, const struct facts *truth,
                   const struct facts *predicted, size_t scene, float least_presence)
{
    int partners[FACTS_MAX_OBJECTS];
    pairing_find(objects_of(truth, scene), objects_of(predicted, scene),
                 truth->schema->object_width, least_presence, PAIRING_GATE, partners);
    matching->whole = (struct match){facts_image(truth, scene), facts_image(predicted, scene)};
    matching->count = facts_objects_in(predicted, scene);
    for (int i = 0; i < matching->count; i++)
        matching->objects[i] = (struct match){NULL, facts_object(predicted, scene, i)};
    for (int i = 0; i < facts_objects_in(truth, scene); i++) {
        const float *actual = facts_object(truth, scene, i);
        if (partners[i] >= 0)
            matching->objects[partners[i]].actual = actual;
        else
            matching->objects[matching->count++] = (struct match){actual, NULL};
    }
}
