#include "workers/data/splits/scarce.h"

#include <string.h>

#include "workers/data/recast.h"

/* Marks the scenes in which the concept is known, if it is a scarce one. */
static bool mark_if_scarce(const struct facts *truth, const struct schema_concept *entry,
                           bool *described)
{
    if (entry->scope != CONCEPT_OF_IMAGE)
        return false;
    size_t known = 0;
    for (size_t scene = 0; scene < truth->scene_count; scene++)
        known += recast_is_known(entry, facts_image(truth, scene));
    if (4 * known > 3 * truth->scene_count)
        return false;
    for (size_t scene = 0; scene < truth->scene_count; scene++)
        described[scene] |= recast_is_known(entry, facts_image(truth, scene));
    return true;
}

bool *scarce_find_described(const struct facts *truth)
{
    bool *described = g_new0(bool, truth->scene_count + 1);
    int scarce = 0;
    for (int i = 0; i < truth->schema->concept_count; i++)
        scarce += mark_if_scarce(truth, &truth->schema->concepts[i], described);
    if (3 * scarce < truth->schema->concept_count)
        memset(described, true, truth->scene_count);
    return described;
}
