#include "workers/reasoners/search/catalogue.h"

#include <string.h>

/* How many descriptions of one, two, three and four terms are kept, and how many relations. */
static const unsigned round_widths[] = {1024, 200, 100, 30};
enum { RELATION_WIDTH = 50, ANCHORS_A_ROUND = 8, PARENTS_A_ROUND = 100 };

struct builder {
    const struct reasoner_options *options;
    struct vocabulary *vocabulary;
    struct catalogue *catalogue;
    struct gap *gap;
    GHashTable *tried;  /* descriptions */
    GHashTable *planes; /* hashes of the entries' planes, to leave out synonyms */
    GArray *round;      /* entries that have no ladder yet */
};

static unsigned description_hash(const void *description)
{
    return ints_hash(description, sizeof(struct description));
}

static gboolean description_equal(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct description)) == 0;
}

static int compare_entries(const void *a, const void *b)
{
    const struct catalogue_entry *first = a, *second = b;
    return (first->cost > second->cost) - (first->cost < second->cost);
}

/* Enters a description in the round, unless it costs more than `limit`. */
static void consider(struct builder *builder, struct description description, double limit)
{
    if (!g_hash_table_add(builder->tried, g_memdup2(&description, sizeof description)))
        return;
    const struct ladder *ladder = gap_count(builder->gap, &description);
    struct catalogue_entry entry = {
        description, {0}, gap_fill(builder->gap, &description, ladder).cost};
    bool possible = ladder->rungs > 0 || description_in_doubt(builder->vocabulary, &description);
    if (possible && entry.cost <= limit)
        g_array_append_val(builder->round, entry);
}

static bool is_plain(const struct vocabulary *vocabulary, const struct description *description)
{
    for (int i = 0; i < description->count; i++) {
        const struct term *term = vocabulary_term(vocabulary, description->terms[i]);
        if (term->of_image || (term->key.negated && term->key.kind != RULE_COMPARE))
            return false;
    }
    return true;
}

/* Moves the best of the round into the catalogue. */
static void end_round(struct builder *builder, unsigned width, unsigned anchors)
{
    const struct planes *planes = builder->vocabulary->planes;
    g_array_sort(builder->round, compare_entries);
    for (unsigned i = 0; i < builder->round->len && width > 0; i++) {
        struct catalogue_entry entry = g_array_index(builder->round, struct catalogue_entry, i);
        const struct ladder *ladder = gap_count(builder->gap, &entry.description);
        uint64_t hash = planes_hash(builder->gap->members, planes->plane_words);
        /* Two values that are the same on the likeliest facts may differ in probability. */
        if (!g_hash_table_add(builder->planes, GSIZE_TO_POINTER(hash)) &&
            (planes->certain || entry.description.count > 1))
            continue;
        entry.ladder = (struct ladder){
            ladder->rungs, g_memdup2(ladder->bits, ladder->rungs * planes->words * sizeof hash)};
        g_array_append_val(builder->catalogue->entries, entry);
        width--;
        if (anchors > 0 && is_plain(builder->vocabulary, &entry.description)) {
            g_array_append_val(builder->catalogue->anchors, entry.description);
            anchors--;
        }
    }
    g_array_set_size(builder->round, 0);
}

/* "Not a rare value" changes little, so a negation must improve on the description it joins. */
static void consider_extensions(struct builder *builder, struct catalogue_entry parent, bool flat)
{
    for (int term = 0; term < builder->vocabulary->basic; term++) {
        const struct term_key *key = &vocabulary_term(builder->vocabulary, term)->key;
        bool negated = key->negated, single = !negated && key->kind != RULE_OR;
        struct description child = parent.description;
        if ((single || !flat) && description_add(builder->vocabulary, &child, term))
            consider(builder, child, negated ? parent.cost : INFINITY);
    }
}

/* The cost of "there is one of each", with no relation between them. */
static double unrelated_cost(const struct builder *builder, const struct description *near,
                             const struct description *far)
{
    const struct vocabulary *vocabulary = builder->vocabulary;
    const struct gap *gap = builder->gap;
    g_autofree uint64_t *both = g_memdup2(gap->open, vocabulary->planes->words * sizeof *both);
    literal_restrict(vocabulary, &(struct literal){*near, 1, RULE_UNBOUNDED}, both);
    literal_restrict(vocabulary, &(struct literal){*far, 1, RULE_UNBOUNDED}, both);
    struct tally in = tally_of(vocabulary->planes, both, both);
    return tally_cost(in) + tally_cost(tally_minus(gap->undecided, in)) +
           description_length(vocabulary, near) + description_length(vocabulary, far);
}

static bool add_relation(const struct builder *builder, struct description *description,
                         int relation, struct description other)
{
    struct term_key key = {RULE_RELATED, relation, 0, false, other};
    return description_add(builder->vocabulary, description,
                           vocabulary_intern(builder->vocabulary, key));
}

/* For each two anchors, one related to the other, and any object related to both. A relation that
 * only shows the two to exist is left out, as it would hide that plainer truth. */
static void consider_relations(struct builder *builder)
{
    const GArray *anchors = builder->catalogue->anchors;
    int relations = builder->vocabulary->planes->facts->schema->relation_count;
    for (unsigned pair = 0; relations > 0 && pair < anchors->len * anchors->len; pair++) {
        if (reasoner_must_stop(builder->options))
            return;
        struct description near = g_array_index(anchors, struct description, pair % anchors->len);
        struct description far = g_array_index(anchors, struct description, pair / anchors->len);
        double limit = unrelated_cost(builder, &near, &far);
        for (int relation = 0; relation < relations; relation++) {
            struct description related = near, to_both = {0};
            if (add_relation(builder, &related, relation, far))
                consider(builder, related, limit);
            if (add_relation(builder, &to_both, relation, near) &&
                add_relation(builder, &to_both, relation, far))
                consider(builder, to_both, limit);
        }
    }
}

static void build(struct builder *builder, bool flat)
{
    const GArray *entries = builder->catalogue->entries;
    consider(builder, (struct description){0}, INFINITY);
    end_round(builder, 1, 1);
    unsigned parents = entries->len;
    consider_extensions(builder, (struct catalogue_entry){.cost = INFINITY}, flat);
    end_round(builder, round_widths[0], ANCHORS_A_ROUND);
    if (flat)
        return;
    for (size_t round = 1; round < G_N_ELEMENTS(round_widths); round++) {
        for (unsigned i = parents; i < MIN(entries->len, parents + PARENTS_A_ROUND) &&
                                   !reasoner_must_stop(builder->options);
             i++)
            consider_extensions(builder, *catalogue_entry(builder->catalogue, i), false);
        parents = entries->len;
        end_round(builder, round_widths[round], round < 3 ? ANCHORS_A_ROUND : 0);
    }
    builder->catalogue->unrelated = entries->len;
    consider_relations(builder);
    end_round(builder, RELATION_WIDTH, 0);
}

struct catalogue *catalogue_create(struct vocabulary *vocabulary, struct gap *gap, bool flat,
                                   const struct reasoner_options *options)
{
    struct catalogue *catalogue = g_new0(struct catalogue, 1);
    catalogue->entries = g_array_new(false, false, sizeof(struct catalogue_entry));
    catalogue->anchors = g_array_new(false, false, sizeof(struct description));
    g_autoptr(GHashTable) tried =
        g_hash_table_new_full(description_hash, description_equal, g_free, NULL);
    g_autoptr(GHashTable) planes = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) round = g_array_new(false, false, sizeof(struct catalogue_entry));
    build(&(struct builder){options, vocabulary, catalogue, gap, tried, planes, round}, flat);
    return catalogue;
}

void catalogue_destroy(struct catalogue *catalogue)
{
    for (unsigned i = 0; i < catalogue->entries->len; i++)
        g_free(catalogue_entry(catalogue, i)->ladder.bits);
    g_array_unref(catalogue->entries);
    g_array_unref(catalogue->anchors);
    g_free(catalogue);
}
