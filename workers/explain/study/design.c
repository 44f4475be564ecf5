/* Stratified sampling of cases, and the shuffle that hides which items belong together. */
#include "workers/explain/study/design.h"

#include "base/rng.h"

static bool has_every_chain(const struct casebook *casebook, size_t index)
{
    for (int method = 0; method < CHAIN_METHODS; method++)
        if (casebook->chains[CHAIN_TEACHING][method] &&
            !casebook_chain(casebook, index, CHAIN_TEACHING, method))
            return false;
    return true;
}

static int by_length(const void *first, const void *second, void *chains)
{
    const struct chain *all = chains;
    return all[*(const uint32_t *)first].count - all[*(const uint32_t *)second].count;
}

/* The cases on one side of the question, from the shortest chain up, with ties in random order. */
static GArray *candidates(const struct casebook *casebook, int target, bool of_target,
                          struct rng *rng)
{
    g_autoptr(GArray) training = casebook_taught(casebook);
    GArray *side = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (guint i = 0; i < training->len; i++) {
        uint32_t index = g_array_index(training, uint32_t, i);
        if ((casebook->cases->entries[index].label == target) == of_target &&
            has_every_chain(casebook, index))
            g_array_append_val(side, index);
    }
    rng_shuffle(rng, (uint32_t *)side->data, side->len);
    g_array_sort_with_data(side, by_length, casebook->chains[CHAIN_TEACHING][CHAIN_NERD]);
    return side;
}

/* Draws one case from each of `count` equal stretches of the list. */
static void draw_side(const struct casebook *casebook, const GArray *side, size_t count,
                      struct rng *rng, GArray *items)
{
    for (size_t i = 0; i < count; i++) {
        size_t first = i * side->len / count, end = (i + 1) * side->len / count;
        uint32_t index =
            g_array_index(side, uint32_t, first + rng_below(rng, (uint32_t)(end - first)));
        for (int method = 0; method < CHAIN_METHODS; method++)
            if (casebook->chains[CHAIN_TEACHING][method])
                g_array_append_val(items, ((struct study_item){index, method}));
    }
}

static bool keeps_cases_apart(const GArray *items, const uint32_t *order)
{
    const struct study_item *all = (const struct study_item *)items->data;
    for (guint i = 1; i < items->len; i++)
        if (all[order[i]].index == all[order[i - 1]].index)
            return false;
    return true;
}

/* Whatever the number of cases from two up, at least one shuffle in 35 passes. */
static GArray *shuffled(const GArray *items, struct rng *rng)
{
    g_autofree uint32_t *order = g_new(uint32_t, items->len);
    for (guint i = 0; i < items->len; i++)
        order[i] = i;
    do
        rng_shuffle(rng, order, items->len);
    while (!keeps_cases_apart(items, order));
    GArray *result = g_array_sized_new(FALSE, FALSE, sizeof(struct study_item), items->len);
    for (guint i = 0; i < items->len; i++)
        g_array_append_val(result, g_array_index(items, struct study_item, order[i]));
    return result;
}

GArray *study_design_draw(const struct study_design *design, const struct casebook *casebook,
                          int rater, GError **error)
{
    g_assert(design->cases >= 2);
    struct rng rng = rng_keyed(design->seed, (uint64_t)rater, 0);
    g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(struct study_item));
    for (int of_target = 0; of_target < 2; of_target++) {
        g_autoptr(GArray) side = candidates(casebook, design->target, of_target, &rng);
        size_t count = (size_t)(design->cases + (of_target + rater) % 2) / 2;
        if (side->len < count) {
            error_input(error,
                        "%d cases a rater need %zu training cases that are %s'%s', but there are "
                        "%u; lower --cases",
                        design->cases, count, of_target ? "" : "not ",
                        casebook->cases->lexicon->classes[design->target], side->len);
            return NULL;
        }
        draw_side(casebook, side, count, &rng, items);
    }
    return shuffled(items, &rng);
}
