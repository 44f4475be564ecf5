#include "tests/support/check.h"
#include "tests/support/scenes.h"
#include "workers/nn/ops/source.h"
#include "workers/perception/augment.h"
#include "workers/perception/deck.h"

enum { WIDTH = 64, HEIGHT = 48 };

/* The centre of what is brighter than black in a view, as fractions of it. */
static void find_light(const struct nn_sample *sample, const uint8_t *rgb, float centre[2])
{
    struct nn_op op = {.kind = NN_VIEW, .view = {1}};
    struct nn_call call = {.op = &op, .sample = sample, .rgb = rgb};
    call.out[0].shape = (struct nn_shape){1, HEIGHT, WIDTH, 3};
    float total = 0;
    centre[0] = centre[1] = 0;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            float colour[3];
            view_pixel(&call, x, y, colour);
            float light = colour[0] - sample->offset[0];
            total += light;
            centre[0] += light * ((float)x + 0.5f) / WIDTH;
            centre[1] += light * ((float)y + 0.5f) / HEIGHT;
        }
    centre[0] /= total;
    centre[1] /= total;
}

static void targets_move_with_the_pixels(void **state G_GNUC_UNUSED)
{
    g_autoptr(json_t) given =
        json_pack("{si si si}", "width", WIDTH, "height", HEIGHT, "patches", 0);
    g_autoptr(Schema) schema = scenes_schema();
    struct recipe recipe;
    assert_true(recipe_load(given, &recipe, NULL));
    g_autoptr(Model) model = model_create(&recipe, schema, 0, 0, NULL);
    const struct nn_heads *heads = &model->network.graph.heads;

    uint8_t rgb[HEIGHT][WIDTH][3] = {0};
    for (int i = 0; i < 16; i++)
        rgb[18 + i / 4][22 + i % 4][0] = 255;
    g_autofree float *row = g_new0(float, schema->object_width);
    g_autofree float *target = g_new(float, nn_target_width(heads));
    row[OBJECT_PRESENCE] = 1;
    row[OBJECT_X] = 24.0f / WIDTH;
    row[OBJECT_Y] = 20.0f / HEIGHT;

    int mirrored = 0;
    for (int seed = 0; seed < 100; seed++) {
        struct rng rng = rng_keyed(seed, 0, 0);
        struct nn_sample sample = augment_draw(model, 0, (struct object_list){row, 1}, &rng);
        augment_targets(model, (struct object_list){row, 1}, &sample, target);
        float centre[2];
        find_light(&sample, &rgb[0][0][0], centre);
        assert_int_equal(sample.target_count, 1);
        assert_float_equal(target[0], centre[0], 0.1 / WIDTH);
        assert_float_equal(target[1], centre[1], 0.1 / HEIGHT);
        assert_true(target[NN_HEAD_PRESENCE * heads->stride] == 1);
        mirrored += sample.scale[0] < 0;
    }
    assert_in_range(mirrored, 30, 70);
}

static void a_deck_deals_each_card_once_a_pass(void **state G_GNUC_UNUSED)
{
    struct deck deck = {.seed = 7}, resumed = {.seed = 7};
    for (uint64_t pass = 0; pass < 3; pass++) {
        uint64_t seen = 0;
        for (uint64_t i = 0; i < 40; i++)
            seen |= UINT64_C(1) << deck_card(&deck, 40, pass * 40 + i);
        assert_int_equal(seen, (UINT64_C(1) << 40) - 1);
    }
    assert_int_equal(deck_card(&resumed, 40, 57), deck_card(&deck, 40, 57));
    deck_clear(&deck);
    deck_clear(&resumed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(targets_move_with_the_pixels),
        cmocka_unit_test(a_deck_deals_each_card_once_a_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
