/* Nearest neighbours: a point first meets those that share its leaf in any of several random
 * projection trees, and then, for a few rounds, the neighbours of its neighbours. */
#include <stdlib.h>
#include <string.h>

#include "workers/perception/umap/stages.h"

enum {
    EXACT_POINTS = 1500, /* up to which every pair is compared */
    TREES = 8,
    LEAF_POINTS = 64,
    ROUNDS = 2,
    MEMORY = 2048, /* places in the table of the points that one has met */
};

struct entry {
    float projection;
    uint32_t point;
};

/* A leaf is a run of entries. */
struct tree {
    struct entry *entries;
    struct leaf {
        uint32_t first, count;
    } * leaves; /* each point's */
};

struct search {
    const struct cloud *cloud;
    struct tree trees[TREES];
    int tree_count;
    struct neighbours *found;
    const struct neighbours *earlier; /* NULL in the first round */
    struct followers followers;       /* by the earlier round */
};

/* One point's search. */
struct quest {
    const struct cloud *cloud;
    uint32_t point;
    struct neighbours *best;
    uint32_t met[MEMORY]; /* points plus one, by their low bits */
};

static int by_projection(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    if (a->projection != b->projection)
        return a->projection < b->projection ? -1 : 1;
    return (a->point > b->point) - (a->point < b->point);
}

/* Halves a run along the line through two of its points. */
static void split(const struct cloud *cloud, struct tree *tree, struct leaf run, struct rng *rng,
                  float *line)
{
    struct entry *entries = tree->entries + run.first;
    if (run.count <= LEAF_POINTS || cloud->count <= EXACT_POINTS) {
        for (uint32_t i = 0; i < run.count; i++)
            tree->leaves[entries[i].point] = run;
        return;
    }
    const float *from = cloud_row(cloud, entries[rng_below(rng, run.count)].point);
    const float *to = cloud_row(cloud, entries[rng_below(rng, run.count)].point);
    for (int column = 0; column < cloud->width; column++)
        line[column] = to[column] - from[column];
    for (uint32_t i = 0; i < run.count; i++)
        entries[i].projection = cloud_dot(cloud, line, cloud_row(cloud, entries[i].point));
    qsort(entries, run.count, sizeof *entries, by_projection);
    uint32_t half = run.count / 2;
    split(cloud, tree, (struct leaf){run.first, half}, rng, line);
    split(cloud, tree, (struct leaf){run.first + half, run.count - half}, rng, line);
}

static bool grow_tree(void *context, size_t index, GError **error G_GNUC_UNUSED)
{
    struct search *search = context;
    const struct cloud *cloud = search->cloud;
    struct tree *tree = &search->trees[index];
    struct rng rng = rng_keyed(cloud->seed, UMAP_TREE, index);
    g_autofree float *line = g_new(float, cloud->width);
    *tree = (struct tree){g_new(struct entry, cloud->count), g_new(struct leaf, cloud->count)};
    for (uint32_t point = 0; point < cloud->count; point++)
        tree->entries[point] = (struct entry){0, point};
    split(cloud, tree, (struct leaf){0, cloud->count}, &rng, line);
    return true;
}

static float square_distance(const float *a, const float *b, int width)
{
    float sums[UMAP_LANES] = {0};
    for (int first = 0; first < width; first += UMAP_LANES)
#pragma GCC unroll 8
        for (int lane = 0; lane < UMAP_LANES; lane++)
            sums[lane] += (a[first + lane] - b[first + lane]) * (a[first + lane] - b[first + lane]);
    return ((sums[0] + sums[4]) + (sums[1] + sums[5])) +
           ((sums[2] + sums[6]) + (sums[3] + sums[7]));
}

static void meet(struct quest *quest, uint32_t other)
{
    const struct cloud *cloud = quest->cloud;
    struct neighbours *best = quest->best;
    if (quest->met[other % MEMORY] == other + 1 || other == quest->point)
        return;
    quest->met[other % MEMORY] = other + 1;
    float square =
        square_distance(cloud_row(cloud, quest->point), cloud_row(cloud, other), cloud->width);
    if ((best->count == UMAP_NEIGHBOURS && square >= best->squares[UMAP_NEIGHBOURS - 1]) ||
        neighbours_rank(best, other) >= 0)
        return;
    best->count = MIN(best->count + 1, UMAP_NEIGHBOURS);
    int rank = best->count - 1;
    for (; rank > 0 && best->squares[rank - 1] > square; rank--) {
        best->squares[rank] = best->squares[rank - 1];
        best->points[rank] = best->points[rank - 1];
    }
    best->squares[rank] = square;
    best->points[rank] = other;
}

static void meet_leaves(struct quest *quest, const struct search *search)
{
    for (const struct tree *tree = search->trees; tree < search->trees + search->tree_count;
         tree++) {
        struct leaf leaf = tree->leaves[quest->point];
        for (uint32_t i = 0; i < leaf.count; i++)
            meet(quest, tree->entries[leaf.first + i].point);
    }
}

/* Lists a point's neighbours and at most as many of its followers. */
static int list_circle(const struct search *search, uint32_t point,
                       uint32_t circle[2 * UMAP_NEIGHBOURS])
{
    const struct neighbours *own = &search->earlier[point];
    const size_t *first = search->followers.first + point;
    size_t followers = MIN(first[1] - first[0], UMAP_NEIGHBOURS);
    memcpy(circle, own->points, own->count * sizeof *circle);
    memcpy(circle + own->count, search->followers.points + first[0], followers * sizeof *circle);
    return own->count + (int)followers;
}

static void meet_circles(struct quest *quest, const struct search *search)
{
    uint32_t near[2 * UMAP_NEIGHBOURS], far[2 * UMAP_NEIGHBOURS];
    for (int i = list_circle(search, quest->point, near); i-- > 0;) {
        meet(quest, near[i]);
        for (int j = list_circle(search, near[i], far); j-- > 0;)
            meet(quest, far[j]);
    }
}

/* Points are taken in the first tree's order, in which those in a row meet the same others. */
static bool search_point(void *context, size_t index, GError **error G_GNUC_UNUSED)
{
    const struct search *search = context;
    uint32_t point = search->trees[0].entries[index].point;
    struct quest quest = {search->cloud, point, &search->found[point], {0}};
    if (search->earlier)
        meet_circles(&quest, search);
    else
        meet_leaves(&quest, search);
    return true;
}

struct neighbours *neighbours_find(const struct cloud *cloud)
{
    bool exact = cloud->count <= EXACT_POINTS;
    struct search search = {.cloud = cloud,
                            .tree_count = exact ? 1 : TREES,
                            .found = g_new0(struct neighbours, cloud->count)};
    parallel_each(search.tree_count, cloud->threads, NULL, grow_tree, &search, NULL);
    parallel_each(cloud->count, cloud->threads, NULL, search_point, &search, NULL);
    for (int round = 0; !exact && round < ROUNDS; round++) {
        g_autofree struct neighbours *earlier =
            g_memdup2(search.found, cloud->count * sizeof *earlier);
        search.earlier = earlier;
        search.followers = followers_find(earlier, cloud->count);
        parallel_each(cloud->count, cloud->threads, NULL, search_point, &search, NULL);
        followers_clear(&search.followers);
    }
    for (int i = 0; i < search.tree_count; i++) {
        g_free(search.trees[i].entries);
        g_free(search.trees[i].leaves);
    }
    return search.found;
}

struct followers followers_find(const struct neighbours *neighbours, uint32_t count)
{
    struct followers followers = {g_new0(size_t, count + 2),
                                  g_new(uint32_t, (size_t)count * UMAP_NEIGHBOURS)};
    for (uint32_t point = 0; point < count; point++)
        for (int rank = 0; rank < neighbours[point].count; rank++)
            followers.first[neighbours[point].points[rank] + 2]++;
    for (uint32_t point = 0; point < count; point++)
        followers.first[point + 2] += followers.first[point + 1];
    for (uint32_t point = 0; point < count; point++)
        for (int rank = 0; rank < neighbours[point].count; rank++)
            followers.points[followers.first[neighbours[point].points[rank] + 1]++] = point;
    return followers;
}

void followers_clear(struct followers *followers)
{
    g_free(followers->first);
    g_free(followers->points);
}
