/* The renderer: its scenes obey CLEVR's rules, and its pictures show what the annotations say. */
#include "tests/support/check.h"
#include "workers/data/dataset.h"
#include "workers/data/render/render.h"
#include "workers/data/render/style.h"

enum { WIDTH = 240, HEIGHT = 160, BYTES = WIDTH * HEIGHT * 3 };
static const struct image_size size = {WIDTH, HEIGHT};

static void assert_apart(const struct clevr_object *a, const struct clevr_object *b)
{
    float x = a->x - b->x, y = a->y - b->y;
    assert_true(hypotf(x, y) - scene_radius(a) - scene_radius(b) > 0.2499f);
    assert_true(fabsf(x * CLEVR_RIGHT_X + y * CLEVR_RIGHT_Y) > 0.3999f);
    assert_true(fabsf(y * CLEVR_RIGHT_X - x * CLEVR_RIGHT_Y) > 0.3999f);
}

static void scenes_follow_the_generator(G_GNUC_UNUSED void **state)
{
    int counts[SCENE_MAX_OBJECTS + 1] = {0};
    for (int key = 0; key < 4000; key++) {
        struct scene scene;
        scene_sample(&scene, 1, key);
        counts[scene.count]++;
        for (int i = 0; i < scene.count; i++) {
            const struct clevr_object *object = &scene.objects[i];
            assert_true(fabsf(object->x) <= 3 && fabsf(object->y) <= 3);
            for (int j = 0; j < i; j++)
                assert_apart(object, &scene.objects[j]);
        }
    }
    for (int count = SCENE_MIN_OBJECTS; count <= SCENE_MAX_OBJECTS; count++)
        assert_in_range(counts[count], 420, 580);
}

static void count_pixels(const struct stage *stage, int pixels[SAMPLE_GROUND + 1])
{
    for (int y = 0; y < CLEVR_HEIGHT; y++) {
        for (int x = 0; x < CLEVR_WIDTH; x += PACKET) {
            struct packet packet;
            for (int i = 0; i < PACKET; i++) {
                packet.columns[i] = (float)(x + i) + 0.5f;
                packet.rows[i] = (float)y + 0.5f;
            }
            uint32_t solids[PACKET];
            stage->kernel->identify(stage, &packet, solids);
            for (int i = 0; i < PACKET; i++)
                pixels[solids[i]]++;
        }
    }
}

/* The generator counts every sixteenth pixel, so its 200 are approximate. */
static void every_object_is_visible(G_GNUC_UNUSED void **state)
{
    for (int key = 0; key < 150; key++) {
        struct scene scene;
        struct stage stage;
        scene_sample(&scene, 2, key);
        stage_set(&stage, &scene);
        int pixels[SAMPLE_GROUND + 1] = {0};
        count_pixels(&stage, pixels);
        for (int i = 0; i < scene.count; i++)
            assert_true(pixels[i] >= 160);
    }
}

static void a_hidden_object_is_noticed(G_GNUC_UNUSED void **state)
{
    struct scene scene;
    struct stage stage;
    scene_sample(&scene, 0, 0);
    scene.count = 2;
    scene.objects[0] = (struct clevr_object){.values = {CLEVR_CUBE, 0, CLEVR_LARGE}};
    scene.objects[1] = (struct clevr_object){.values = {CLEVR_SPHERE}, .x = -1, .y = 0.87f};
    stage_set(&stage, &scene);
    assert_true(stage_shows(&stage, 0, 4000));
    assert_false(stage_shows(&stage, 1, 1));
}

static void objects_are_where_the_annotation_says(G_GNUC_UNUSED void **state)
{
    enum { RED = 1, BLUE, GREEN };
    const int color_of_channel[] = {RED, GREEN, BLUE};
    static uint8_t rgb[BYTES];
    for (int key = 0; key < 30; key++) {
        struct scene scene;
        scene_sample(&scene, 3, key);
        scene.count = 1;
        int channel = key % 3;
        scene.objects[0].values[CLEVR_COLOR] = color_of_channel[channel];
        render_scene(&scene, size, rgb);
        const uint8_t *pixel =
            rgb + 3 * ((int)scene.objects[0].row / 2 * WIDTH + (int)scene.objects[0].column / 2);
        assert_true(pixel[channel] > MAX(pixel[(channel + 1) % 3], pixel[(channel + 2) % 3]) + 8 ||
                    pixel[channel] == 255);
    }
}

static void all_kernels_draw_the_same_bytes(G_GNUC_UNUSED void **state)
{
    static uint8_t expected[BYTES], rgb[BYTES];
    for (int key = 0; key < 40; key++) {
        struct image_size odd = {WIDTH - key, HEIGHT - 4 * key + key / 39};
        struct scene scene;
        struct stage stage;
        scene_sample(&scene, 4, key);
        render_scene(&scene, odd, expected);
        stage_set(&stage, &scene);
        for (const struct kernel *const *kernel = stage_kernels(); *kernel; kernel++) {
            stage.kernel = *kernel;
            render_stage(&stage, odd, rgb);
            assert_int_equal(memcmp(rgb, expected, image_bytes(odd)), 0);
        }
    }
}

/* Caches and finished tasks trust the version, so a change of pixels must raise it. */
static void pixels_match_the_version(G_GNUC_UNUSED void **state)
{
    static uint8_t rgb[8][BYTES];
    for (int key = 0; key < 8; key++) {
        struct scene scene;
        scene_sample(&scene, 0, key);
        render_scene(&scene, size, rgb[key]);
    }
    assert_int_equal(RENDER_VERSION, 3);
    assert_string_equal(hash_bytes(rgb, sizeof rgb).text, "c7db1cfb917635aa4c198a69fa56e056");
}

static void stand_ins_match_their_versions(G_GNUC_UNUSED void **state)
{
    const struct style *styles[] = {&style_flat, &style_textured, &style_room};
    static uint8_t rgb[3][4][BYTES];
    for (int i = 0; i < 3; i++)
        for (int key = 0; key < 4; key++)
            styles[i]->draw(0, key, size, rgb[i][key]);
    assert_string_equal(hash_bytes(rgb, sizeof rgb).text, "edc1bee89719ac68fc4ea1be6255a581");
}

/* Flat shapes never cover each other's centres, which therefore show their own colours. */
static void flat_shapes_have_their_colours(G_GNUC_UNUSED void **state)
{
    static uint8_t rgb[BYTES];
    g_autoptr(Dataset) dataset = dataset_open("rendered-2d:100", NULL);
    const struct facts *truth = dataset_truth(dataset);
    for (size_t image = 0; image < 100; image++) {
        assert_true(dataset_read(dataset, image, WIDTH, HEIGHT, rgb, NULL));
        for (int i = 0; i < facts_objects_in(truth, image); i++) {
            const float *row = facts_object(truth, image, i);
            struct vector color =
                stage_colors[facts_value(&truth->schema->concepts[CLEVR_COLOR], row)];
            const uint8_t *pixel =
                rgb + 3 * ((int)(row[OBJECT_Y] * HEIGHT) * WIDTH + (int)(row[OBJECT_X] * WIDTH));
            assert_true(pixel[0] == color.x && pixel[1] == color.y && pixel[2] == color.z);
        }
    }
}

enum { COARSE_WIDTH = 6, COARSE_HEIGHT = 4, COARSE = COARSE_WIDTH * COARSE_HEIGHT * 3 };

static void mean_image(const char *path, size_t count, double mean[COARSE])
{
    g_autoptr(Dataset) dataset = dataset_open(path, NULL);
    assert_non_null(dataset);
    count = MIN(count, dataset_truth(dataset)->scene_count);
    for (size_t image = 0; image < count; image++) {
        uint8_t rgb[COARSE];
        assert_true(dataset_read(dataset, image, COARSE_WIDTH, COARSE_HEIGHT, rgb, NULL));
        for (int i = 0; i < COARSE; i++)
            mean[i] += rgb[i] / (double)count;
    }
}

static void mean_image_is_like_the_real_one(G_GNUC_UNUSED void **state)
{
    g_autofree char *path = real_data_or_skip("clevr");
    double real[COARSE] = {0}, drawn[COARSE] = {0};
    mean_image(path, 200, real);
    mean_image("rendered:1000", 1000, drawn);
    for (int i = 0; i < COARSE; i++)
        assert_float_equal(real[i], drawn[i], 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scenes_follow_the_generator),
        cmocka_unit_test(every_object_is_visible),
        cmocka_unit_test(a_hidden_object_is_noticed),
        cmocka_unit_test(objects_are_where_the_annotation_says),
        cmocka_unit_test(all_kernels_draw_the_same_bytes),
        cmocka_unit_test(pixels_match_the_version),
        cmocka_unit_test(stand_ins_match_their_versions),
        cmocka_unit_test(flat_shapes_have_their_colours),
        cmocka_unit_test(mean_image_is_like_the_real_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
