#include "workers/reasoners/search/planes.h"

#include <string.h>

/* Objects that are less likely than this are left out. */
static const float NEGLIGIBLE = 0.01f;

/* Lists the objects of a scene that get a slot, and returns their number. */
static int kept_objects(const struct facts *facts, size_t scene, int *objects)
{
    int count = 0;
    for (int object = 0; object < facts_objects_in(facts, scene); object++)
        if (facts_object(facts, scene, object)[OBJECT_PRESENCE] >= NEGLIGIBLE)
            objects[count++] = object;
    return count;
}

/* A counting sort by number of objects. Slot 0 spans all scenes, for the image's own concepts. */
static void order_scenes(struct planes *planes)
{
    size_t fuller[FACTS_MAX_OBJECTS + 1] = {0}; /* the scenes with more objects than this */
    int objects[FACTS_MAX_OBJECTS];
    for (size_t scene = 0; scene < planes->scenes; scene++)
        for (int count = kept_objects(planes->facts, scene, objects); count > 0; count--)
            fuller[count - 1]++;
    planes->plane_words = planes->slot_start[1] = planes->words;
    for (planes->slots = 1; fuller[planes->slots] > 0; planes->slots++) {
        planes->plane_words += (fuller[planes->slots] + WORD - 1) / WORD;
        planes->slot_start[planes->slots + 1] = planes->plane_words;
    }
    planes->order = g_new(uint32_t, planes->scenes);
    for (size_t scene = 0; scene < planes->scenes; scene++)
        planes->order[fuller[kept_objects(planes->facts, scene, objects)]++] = (uint32_t)scene;
}

static bool is_certain(float chance)
{
    return chance == 0 || chance == 1;
}

static bool has_certain_values(const struct schema *schema, enum concept_scope scope,
                               const float *row)
{
    for (int i = 0; i < schema->concept_count; i++) {
        const struct schema_concept *entry = &schema->concepts[i];
        if (entry->scope == scope && entry->kind == CONCEPT_CATEGORICAL)
            for (int value = 0; value < entry->width; value++)
                if (!is_certain(row[entry->column + value]))
                    return false;
    }
    return true;
}

static size_t pair_length(const struct planes *planes, int a, int b)
{
    return a == b ? 0 : planes_slot_words(planes, MAX(a, b));
}

static void place_relations(struct planes *planes, size_t place, const int *objects, int count)
{
    for (int relation = 0; relation < planes->facts->schema->relation_count; relation++) {
        size_t at = relation * planes->pair_words * WORD + place;
        for (int a = 0; a < count; a++) {
            for (int b = 0; b < planes->slots; at += pair_length(planes, a, b++) * WORD) {
                if (b == a || b >= count)
                    continue;
                float chance = facts_related(planes->facts, planes->order[place], relation,
                                             objects[a], objects[b]);
                planes->related_chances[at] = chance;
                planes->certain &= is_certain(chance);
                planes_set(planes->related, at, chance > 0.5f);
            }
        }
    }
}

static void place_scene(struct planes *planes, size_t place)
{
    const struct facts *facts = planes->facts;
    size_t scene = planes->order[place];
    int objects[FACTS_MAX_OBJECTS], count = kept_objects(facts, scene, objects);
    planes->certain_images &=
        has_certain_values(facts->schema, CONCEPT_OF_IMAGE, facts_image(facts, scene));
    for (int slot = 0; slot < count; slot++) {
        size_t at = planes->slot_start[slot] * WORD + place;
        const float *row = planes->rows[at] = facts_object(facts, scene, objects[slot]);
        planes->presence[at] = row[OBJECT_PRESENCE];
        planes_set(planes->present, at, row[OBJECT_PRESENCE] >= FACTS_PRESENT);
        planes->certain = planes->certain && is_certain(row[OBJECT_PRESENCE]) &&
                          has_certain_values(facts->schema, CONCEPT_OF_OBJECT, row);
    }
    place_relations(planes, place, objects, count);
}

struct planes *planes_create(struct examples examples)
{
    struct planes *planes = g_new0(struct planes, 1);
    planes->facts = examples.facts;
    planes->scenes = examples.facts->scene_count;
    planes->words = (planes->scenes + WORD - 1) / WORD;
    planes->certain = planes->certain_images = true;
    order_scenes(planes);
    for (int slot = 1; slot < planes->slots; slot++)
        planes->pair_words += 2 * slot * planes_slot_words(planes, slot);
    size_t relation_words = planes->pair_words * examples.facts->schema->relation_count;
    planes->labels = g_new(uint8_t, planes->scenes);
    planes->all = g_new0(uint64_t, planes->words);
    planes->positive = g_new0(uint64_t, planes->words);
    planes->rows = g_new0(const float *, planes->plane_words *WORD);
    planes->present = g_new0(uint64_t, planes->plane_words);
    planes->presence = g_new0(float, planes->plane_words *WORD);
    planes->related = g_new0(uint64_t, relation_words + 1);
    planes->related_chances = g_new0(float, relation_words *WORD + 1);
    for (size_t place = 0; place < planes->scenes; place++) {
        planes->labels[place] = examples.labels[planes->order[place]];
        planes_set(planes->all, place, true);
        planes_set(planes->positive, place, planes->labels[place]);
        place_scene(planes, place);
    }
    planes->certain &= planes->certain_images;
    return planes;
}

void planes_destroy(struct planes *planes)
{
    void *parts[] = {
        planes->order,   planes->labels,   planes->all,     planes->positive,        planes->rows,
        planes->present, planes->presence, planes->related, planes->related_chances, planes};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        g_free(parts[i]);
}

uint64_t planes_hash(const uint64_t *bits, size_t words)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < words; i++) {
        hash = (hash ^ bits[i]) * UINT64_C(0x9e3779b97f4a7c15) + 1;
        hash ^= hash >> 29;
    }
    return hash;
}

WIDE void planes_relate(const struct planes *planes, int relation, const uint64_t *others,
                        uint64_t *out)
{
    const uint64_t *pair = planes->related + relation * planes->pair_words;
    memset(out, 0, planes->plane_words * sizeof *out);
    for (int a = 0; a < planes->slots; a++) {
        for (int b = 0; b < planes->slots; b++) {
            size_t length = pair_length(planes, a, b);
            uint64_t *first = out + planes->slot_start[a];
            const uint64_t *second = others + planes->slot_start[b];
#pragma omp simd
            for (size_t i = 0; i < length; i++)
                first[i] |= pair[i] & second[i];
            pair += length;
        }
    }
}

WIDE void planes_relate_chances(const struct planes *planes, int relation, const float *others,
                                float *out)
{
    const float *pair = planes->related_chances + relation * planes->pair_words * WORD;
    memset(out, 0, planes->plane_words * WORD * sizeof *out);
    for (int a = 0; a < planes->slots; a++) {
        for (int b = 0; b < planes->slots; b++) {
            size_t length = pair_length(planes, a, b) * WORD;
            float *first = out + planes->slot_start[a] * WORD;
            const float *second = others + planes->slot_start[b] * WORD;
#pragma omp simd
            for (size_t i = 0; i < length; i++)
                first[i] += (1 - first[i]) * pair[i] * second[i];
            pair += length;
        }
    }
}

WIDE void planes_count(const struct planes *planes, const uint64_t *members, struct ladder *ladder)
{
    size_t words = planes->words;
    ladder->rungs = 0;
    memset(ladder->bits, 0, words * sizeof *ladder->bits);
    for (int slot = 0; slot < planes->slots; slot++) {
        const uint64_t *member = members + planes->slot_start[slot];
        size_t length = planes_slot_words(planes, slot);
        int top = MIN(ladder->rungs, LADDER_RUNGS - 1);
        for (int k = top; k >= 0; k--) {
            uint64_t *rung = ladder->bits + k * words, reached = 0;
            const uint64_t *below = k ? rung - words : member;
#pragma omp simd reduction(| : reached)
            for (size_t i = 0; i < length; i++) {
                rung[i] |= below[i] & member[i];
                reached |= rung[i];
            }
            if (reached && k == ladder->rungs && ++ladder->rungs < LADDER_RUNGS)
                memset(rung + words, 0, words * sizeof *rung);
        }
    }
}

WIDE void planes_count_chances(const struct planes *planes, const float *members, int low, int high,
                               float *out)
{
    bool bounded = high < planes->slots;
    int top = bounded ? high + 1 : low;
    for (size_t word = 0; word < planes->words; word++) {
        float at_least[LADDER_RUNGS + 2][WORD];
        memset(at_least[1], 0, top * sizeof at_least[1]);
        for (int i = 0; i < WORD; i++)
            at_least[0][i] = 1;
        for (int slot = 0; slot < planes->slots && word < planes_slot_words(planes, slot); slot++) {
            const float *member = members + (planes->slot_start[slot] + word) * WORD;
            for (int k = MIN(top, slot + 1); k > 0; k--)
#pragma omp simd
                for (int i = 0; i < WORD; i++)
                    at_least[k][i] += member[i] * (at_least[k - 1][i] - at_least[k][i]);
        }
        float above = bounded;
#pragma omp simd
        for (int i = 0; i < WORD; i++)
            out[word * WORD + i] = at_least[low][i] - above * at_least[top][i];
    }
}
