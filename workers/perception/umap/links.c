/* The fuzzy graph of neighbours. Each point gets the same number of links, drawn in proportion to
 * its edges' weights, so that the layout can treat all points alike. */
#include "workers/perception/umap/stages.h"

enum { BISECTIONS = 24 };

struct graph {
    const struct cloud *cloud;
    const struct neighbours *neighbours;
    struct followers followers;
    float (*memberships)[UMAP_NEIGHBOURS];
    struct links *links;
};

struct edge {
    uint32_t point;
    float weight;
};

/* Memberships are 1 up to the nearest distinct neighbour and then fall exponentially, on the scale
 * at which they add up to log2 of the neighbourhood's size. */
static bool weigh(void *context, size_t point, GError **error G_GNUC_UNUSED)
{
    const struct graph *graph = context;
    const struct neighbours *own = &graph->neighbours[point];
    float excess[UMAP_NEIGHBOURS], nearest = 0, furthest = 1e-20f;
    for (int rank = 0; rank < own->count; rank++) {
        furthest = MAX(furthest, sqrtf(own->squares[rank]));
        nearest = nearest > 0 ? nearest : sqrtf(own->squares[rank]);
        excess[rank] = sqrtf(own->squares[rank]) - nearest;
    }
    float low = 1e-3f * furthest, high = 4 * furthest, wanted = log2f((float)own->count + 1);
    for (int i = 0; i < BISECTIONS; i++) {
        float scale = (low + high) / 2, sum = 0;
        for (int rank = 0; rank < own->count; rank++)
            sum += graph->memberships[point][rank] = expf(-excess[rank] / scale);
        *(sum > wanted ? &high : &low) = scale;
    }
    return true;
}

static float membership(const struct graph *graph, uint32_t point, uint32_t other)
{
    int rank = neighbours_rank(&graph->neighbours[point], other);
    return rank < 0 ? 0 : graph->memberships[point][rank];
}

/* An edge's weight is the chance that either end claims the other. Returns their sum. */
static float list_edges(const struct graph *graph, uint32_t point, GArray *edges)
{
    const struct neighbours *own = &graph->neighbours[point];
    const size_t *first = graph->followers.first + point;
    float sum = 0;
    g_array_set_size(edges, 0);
    for (size_t i = 0; i < own->count + first[1] - first[0]; i++) {
        bool follows = i >= (size_t)own->count;
        uint32_t other =
            follows ? graph->followers.points[first[0] + i - own->count] : own->points[i];
        if (follows && neighbours_rank(own, other) >= 0)
            continue;
        float out = membership(graph, point, other), in = membership(graph, other, point);
        struct edge edge = {other, out + in - out * in};
        g_array_append_val(edges, edge);
        sum += edge.weight;
    }
    return sum;
}

static bool draw_block(void *context, size_t block, GError **error G_GNUC_UNUSED)
{
    const struct graph *graph = context;
    struct links *links = &graph->links[block];
    struct rng rng = rng_keyed(graph->cloud->seed, UMAP_DRAW, block);
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(struct edge));
    for (size_t lane = 0; lane < MIN(UMAP_BLOCK, graph->cloud->count - block * UMAP_BLOCK);
         lane++) {
        links->weights[lane] = list_edges(graph, (uint32_t)(block * UMAP_BLOCK + lane), list);
        const struct edge *edge = &g_array_index(list, struct edge, 0);
        const struct edge *last = edge + list->len - 1;
        float gap = links->weights[lane] / UMAP_LINKS, mark = gap * rng_uniform(&rng);
        uint32_t drawn[UMAP_LINKS];
        for (int link = 0; link < UMAP_LINKS; link++) {
            while (mark >= edge->weight && edge < last)
                mark -= edge++->weight;
            drawn[link] = edge->point;
            mark += gap;
        }
        rng_shuffle(&rng, drawn, UMAP_LINKS);
        for (int link = 0; link < UMAP_LINKS; link++)
            links->points[link][lane] = drawn[link];
    }
    return true;
}

struct links *links_draw(const struct cloud *cloud, const struct neighbours *neighbours)
{
    struct graph graph = {cloud, neighbours, followers_find(neighbours, cloud->count),
                          g_malloc_n(cloud->count, sizeof *graph.memberships),
                          g_new0(struct links, cloud_blocks(cloud))};
    parallel_each(cloud->count, cloud->threads, NULL, weigh, &graph, NULL);
    parallel_each(cloud_blocks(cloud), cloud->threads, NULL, draw_block, &graph, NULL);
    followers_clear(&graph.followers);
    g_free(graph.memberships);
    return graph.links;
}
