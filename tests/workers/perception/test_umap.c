#include <stdlib.h>
#include <string.h>

#include "tests/support/check.h"
#include "workers/perception/umap/stages.h"
#include "workers/perception/umap/umap.h"

enum { CLUSTERS = 5 };

/* Point i lies around the axis i % CLUSTERS. */
static float *clusters(size_t count, int width, float scale)
{
    float *rows = g_new(float, count *width + 1);
    struct rng rng = rng_keyed(7, count, width);
    for (size_t i = 0; i < count * width; i++)
        rows[i] = scale * (rng_normal(&rng) + (i % width == i / width % CLUSTERS ? 12.0f : 0));
    return rows;
}

static float square_between(const float *rows, int width, size_t a, size_t b)
{
    float sum = 0;
    for (int i = 0; i < width; i++)
        sum += (rows[a * width + i] - rows[b * width + i]) *
               (rows[a * width + i] - rows[b * width + i]);
    return sum;
}

static size_t nearest_to(const float *rows, size_t count, int width, size_t point)
{
    size_t best = point == 0;
    for (size_t other = 0; other < count; other++)
        if (other != point &&
            square_between(rows, width, point, other) < square_between(rows, width, point, best))
            best = other;
    return best;
}

static void clusters_stay_apart_at_any_scale(void **state G_GNUC_UNUSED)
{
    enum { COUNT = 200, WIDTH = 11 };
    static const float scales[] = {1, 1e-25f, 1e30f};
    for (size_t i = 0; i < G_N_ELEMENTS(scales); i++) {
        g_autofree float *rows = clusters(COUNT, WIDTH, scales[i]);
        g_autofree float *map = umap_embed(rows, COUNT, WIDTH, 0, 1);
        for (size_t point = 0; point < COUNT; point++)
            assert_int_equal(nearest_to(map, COUNT, 2, point) % CLUSTERS, point % CLUSTERS);
    }
}

static void a_curve_keeps_its_order(void **state G_GNUC_UNUSED)
{
    enum { COUNT = 400 };
    float rows[COUNT][3];
    for (int i = 0; i < COUNT; i++)
        memcpy(rows[i], (float[]){cosf((float)i / 20), sinf((float)i / 20), (float)i / COUNT * 3},
               sizeof rows[i]);
    g_autofree float *map = umap_embed((float *)rows, COUNT, 3, 0, 1);
    int kept = 0;
    for (int point = 0; point < COUNT; point++)
        kept += abs((int)nearest_to(map, COUNT, 2, point) - point) <= UMAP_NEIGHBOURS;
    assert_true(kept >= COUNT * 95 / 100);
}

static void the_seed_matters_and_threads_do_not(void **state G_GNUC_UNUSED)
{
    enum { COUNT = 150, WIDTH = 8 };
    g_autofree float *rows = clusters(COUNT, WIDTH, 1);
    g_autofree float *one = umap_embed(rows, COUNT, WIDTH, 3, 1);
    g_autofree float *three = umap_embed(rows, COUNT, WIDTH, 3, 3);
    g_autofree float *other = umap_embed(rows, COUNT, WIDTH, 4, 1);
    assert_memory_equal(one, three, sizeof(float) * 2 * COUNT);
    assert_memory_not_equal(one, other, sizeof(float) * 2 * COUNT);
}

static void a_large_cloud_has_nearly_its_true_neighbours(void **state G_GNUC_UNUSED)
{
    enum { COUNT = 2500, WIDTH = 16, CHECKED = 100 };
    g_autofree float *rows = clusters(COUNT, WIDTH, 1);
    g_autofree struct neighbours *found =
        neighbours_find(&(struct cloud){rows, COUNT, WIDTH, 0, 1});
    g_autofree struct neighbours *again =
        neighbours_find(&(struct cloud){rows, COUNT, WIDTH, 0, 3});
    assert_memory_equal(found, again, sizeof *found * COUNT);
    int overlooked = 0;
    for (uint32_t point = 0; point < CHECKED; point++)
        for (uint32_t other = 0; other < COUNT; other++)
            overlooked += other != point && neighbours_rank(&found[point], other) < 0 &&
                          square_between(rows, WIDTH, point, other) <
                              found[point].squares[UMAP_NEIGHBOURS - 1];
    assert_true(overlooked <= CHECKED * UMAP_NEIGHBOURS / 50);
}

static void few_equal_and_unknown_points_are_mapped_or_left_out(void **state G_GNUC_UNUSED)
{
    static const size_t counts[] = {0, 1, 2, 3, 15, 64, 65};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(counts); i++) {
        size_t count = counts[i / 2];
        g_autofree float *rows = clusters(count + 1, 3, (float)(i % 2));
        rows[3 * count + 1] = i % 2 ? NAN : INFINITY;
        g_autofree float *map = umap_embed(rows, count + 1, 3, 0, 1);
        for (size_t at = 0; at < 2 * count; at++)
            assert_true(isfinite(map[at]));
        assert_true(isnan(map[2 * count]) && isnan(map[2 * count + 1]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(clusters_stay_apart_at_any_scale),
        cmocka_unit_test(a_curve_keeps_its_order),
        cmocka_unit_test(the_seed_matters_and_threads_do_not),
        cmocka_unit_test(a_large_cloud_has_nearly_its_true_neighbours),
        cmocka_unit_test(few_equal_and_unknown_points_are_mapped_or_left_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
