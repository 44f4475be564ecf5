/* Decoding, scaling and finding image files. libpng and libjpeg write the samples. */
#include <stdio.h>

#include <jpeglib.h>
#include <png.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/rng.h"
#include "tests/support/scratch_folder.h"
#include "workers/data/codecs/plain_png.h"

struct png_kind {
    int color, depth, interlace, filters;
};

static uint8_t *noise(size_t count, uint64_t seed, uint32_t levels)
{
    struct rng rng = rng_keyed(seed, 0, 0);
    uint8_t *bytes = g_malloc(count);
    for (size_t i = 0; i < count; i++)
        bytes[i] = (uint8_t)rng_below(&rng, levels);
    return bytes;
}

static png_color palette_entry(int index)
{
    return (png_color){(uint8_t)index, (uint8_t)(255 - index), (uint8_t)(index / 2)};
}

static void write_png(const char *path, struct png_kind kind, struct image_size size,
                      uint8_t *samples)
{
    FILE *file = fopen(path, "wb");
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_set_IHDR(png, info, size.width, size.height, kind.depth, kind.color, kind.interlace, 0, 0);
    png_color palette[256];
    for (int i = 0; i < 256; i++)
        palette[i] = palette_entry(i);
    if (kind.color == PNG_COLOR_TYPE_PALETTE)
        png_set_PLTE(png, info, palette, 256);
    png_set_filter(png, 0, kind.filters ? kind.filters : PNG_ALL_FILTERS);
    png_set_compression_buffer_size(png, 100);
    png_write_info(png, info);
    for (int pass = png_set_interlace_handling(png); pass > 0; pass--)
        for (int y = 0; y < size.height; y++)
            png_write_row(png, samples + y * png_get_rowbytes(png, info));
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
    fclose(file);
}

static void write_jpeg(const char *path, J_COLOR_SPACE space, int channels, int side,
                       uint8_t *samples)
{
    FILE *file = fopen(path, "wb");
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    jpeg_create_compress(&jpeg);
    jpeg_stdio_dest(&jpeg, file);
    jpeg.image_width = jpeg.image_height = side;
    jpeg.input_components = channels;
    jpeg.in_color_space = space;
    jpeg_set_defaults(&jpeg);
    jpeg_start_compress(&jpeg, TRUE);
    for (int y = 0; y < side; y++)
        jpeg_write_scanlines(&jpeg, (JSAMPROW[]){samples + y * side * channels}, 1);
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    fclose(file);
}

static uint8_t *load(const char *path, struct image_size size)
{
    g_autoptr(GError) error = NULL;
    uint8_t *rgb = g_malloc(image_bytes(size));
    image_load(path, size, rgb, NULL, &error);
    assert_no_error(error);
    return rgb;
}

static void assert_refused(const char *path, const char *cause)
{
    GError *error = NULL;
    uint8_t pixel[3];
    assert_false(image_load(path, (struct image_size){1, 1}, pixel, NULL, &error));
    assert_int_equal(error_status(error), ERROR_INPUT);
    assert_non_null(strstr(error->message, path));
    assert_error_says(&error, cause);
}

/* Few levels make the ties that the Paeth filter must break in the right order. */
static void plain_decoder_undoes_every_filter(void **state)
{
    const int filters[] = {PNG_FILTER_NONE, PNG_FILTER_SUB,   PNG_FILTER_UP,
                           PNG_FILTER_AVG,  PNG_FILTER_PAETH, PNG_ALL_FILTERS};
    const char *path = scratch_folder_path(state, "a.png");
    for (int trial = 0; trial < 48; trial++) {
        int channels = 3 + trial / 6 % 2;
        struct image_size size = {trial / 24 ? 61 : 1, 37};
        size_t row = (size_t)size.width * channels, length;
        g_autofree uint8_t *samples = noise(row * size.height, trial, trial / 12 % 2 ? 256 : 6);
        int color = channels == 3 ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_RGBA;
        write_png(path, (struct png_kind){color, 8, 0, filters[trial % 6]}, size, samples);
        g_autofree char *file = file_read(path, SIZE_MAX, &length, NULL);
        g_auto(Raster) raster = {0};
        assert_true(plain_png_decode(&raster, (const uint8_t *)file, length));
        for (int y = 0; y < size.height; y++)
            assert_memory_equal(raster.pixels + y * raster.stride, samples + y * row, row);
    }
}

static void every_kind_of_png_gives_rgb(void **state)
{
    const struct {
        struct png_kind kind;
        int channels;
    } cases[] = {
        {{PNG_COLOR_TYPE_GRAY, 8, 0, 0}, 1},    {{PNG_COLOR_TYPE_GRAY, 16, 0, 0}, 1},
        {{PNG_COLOR_TYPE_GA, 8, 0, 0}, 2},      {{PNG_COLOR_TYPE_RGB, 8, 1, 0}, 3},
        {{PNG_COLOR_TYPE_RGBA, 8, 0, 0}, 4},    {{PNG_COLOR_TYPE_RGBA, 16, 1, 0}, 4},
        {{PNG_COLOR_TYPE_PALETTE, 8, 0, 0}, 1},
    };
    enum { SIDE = 9 };
    const struct image_size size = {SIDE, SIDE};
    const char *path = scratch_folder_path(state, "a.png");
    g_autofree uint8_t *values = noise(SIDE * SIDE * 4, 1, 256);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        int channels = cases[i].channels, bytes = cases[i].kind.depth / 8;
        uint8_t samples[SIDE * SIDE * 8];
        for (int j = 0; j < SIDE * SIDE * channels * bytes; j++)
            samples[j] = values[j / bytes];
        write_png(path, cases[i].kind, size, samples);
        g_autofree uint8_t *rgb = load(path, size);
        for (int pixel = 0; pixel < SIDE * SIDE; pixel++) {
            const uint8_t *value = values + pixel * channels;
            png_color expected = channels >= 3 ? (png_color){value[0], value[1], value[2]}
                                               : (png_color){*value, *value, *value};
            if (cases[i].kind.color == PNG_COLOR_TYPE_PALETTE)
                expected = palette_entry(*value);
            int alpha = channels % 2 ? 255 : value[channels - 1];
            const int color[] = {expected.red, expected.green, expected.blue};
            for (int j = 0; j < 3; j++)
                assert_int_equal(rgb[3 * pixel + j],
                                 lround(128 + (color[j] - 128) * alpha / 255.0));
        }
    }
}

static void jpeg_in_colour_and_grey(void **state)
{
    enum { SIDE = 32 };
    const char *path = scratch_folder_path(state, "a.jpg");
    uint8_t samples[SIDE * SIDE * 4] = {0};
    for (int channels = 1; channels <= 3; channels += 2) {
        for (int i = 0; i < SIDE * SIDE * channels; i++)
            samples[i] = (uint8_t)(200 - 70 * (i % channels));
        write_jpeg(path, channels == 1 ? JCS_GRAYSCALE : JCS_RGB, channels, SIDE, samples);
        g_autofree uint8_t *rgb = load(path, (struct image_size){1, 1});
        for (int i = 0; i < 3; i++)
            assert_in_range(rgb[i], samples[i] - 2, samples[i] + 2);
    }
    write_jpeg(path, JCS_CMYK, 4, SIDE, samples);
    assert_refused(path, "CMYK");
}

/* Each target pixel is the mean of a block of the source enlarged by the target's size. */
static int area_mean(const uint8_t *source, struct image_size from, struct image_size to, int x,
                     int y, int channel)
{
    int sum = 0, area = from.width * from.height;
    for (int v = y * from.height; v < (y + 1) * from.height; v++)
        for (int u = x * from.width; u < (x + 1) * from.width; u++)
            sum += source[(v / to.height * from.width + u / to.width) * 3 + channel];
    return (2 * sum + area) / (2 * area);
}

static void scaling_averages_areas(void **state)
{
    const char *path = scratch_folder_path(state, "a.png");
    struct rng rng = rng_keyed(2, 0, 0);
    for (int trial = 0; trial < 40; trial++) {
        struct image_size to = {1 + (int)rng_below(&rng, 12), 1 + (int)rng_below(&rng, 12)};
        struct image_size from = {to.width + (int)rng_below(&rng, 20),
                                  to.height + (int)rng_below(&rng, 20)};
        if (trial % 4 == 0)
            from = (struct image_size){2 * to.width, 2 * to.height};
        g_autofree uint8_t *source = noise(image_bytes(from), trial, 256);
        assert_true(image_save(path, from, source, NULL));
        g_autofree uint8_t *rgb = load(path, to);
        for (int i = 0; i < (int)image_bytes(to); i++)
            assert_int_equal(
                rgb[i], area_mean(source, from, to, i / 3 % to.width, i / 3 / to.width, i % 3));
    }
}

/* A cubic leaves a ramp straight, where repeating pixels would make steps. */
static void enlarging_interpolates(G_GNUC_UNUSED void **state)
{
    enum { SIDE = 8, WIDTH = 4 * SIDE, HEIGHT = 3 };
    g_auto(Raster) raster = raster_square(SIDE);
    for (int i = 0; i < SIDE * SIDE * 3; i++)
        raster.pixels[i] = (uint8_t)(12 + 32 * (i / 3 % SIDE));
    uint8_t rgb[HEIGHT][WIDTH][3];
    raster_scale(&raster, (struct image_size){WIDTH, HEIGHT}, &rgb[0][0][0]);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 6; x < WIDTH - 6; x++)
            assert_int_equal(rgb[y][x][1], 8 * x);
}

static void libpng_reads_what_we_write(G_GNUC_UNUSED void **state)
{
    const struct image_size size = {31, 17};
    g_autofree uint8_t *source = noise(image_bytes(size), 3, 256);
    g_autoptr(GByteArray) file = plain_png_encode(size, source);
    g_auto(Raster) raster = {0};
    assert_true(raster_from_png(&raster, file->data, file->len, NULL));
    g_autofree uint8_t *rgb = g_malloc(image_bytes(size));
    raster_scale(&raster, size, rgb);
    assert_memory_equal(rgb, source, image_bytes(size));
}

static void damage_is_named(void **state)
{
    const struct image_size size = {24, 24};
    g_autofree uint8_t *source = noise(image_bytes(size), 4, 256);
    g_autoptr(GByteArray) file = plain_png_encode(size, source);
    uint64_t digest;
    for (size_t length = 8; length < file->len; length += length + 60 < file->len ? 53 : 1) {
        const char *path = scratch_folder_write(state, "cut.png", file->data, length);
        assert_refused(path, "truncated");
        assert_false(image_check(path, &digest, NULL));
    }
    for (size_t at = 8; at + 12 < file->len; at += 29) {
        file->data[at] ^= 0x10;
        assert_refused(scratch_folder_write(state, "bad.png", file->data, file->len), "PNG");
        file->data[at] ^= 0x10;
    }
    const char *jpeg = scratch_folder_path(state, "cut.jpg");
    write_jpeg(jpeg, JCS_RGB, 3, size.width, source);
    assert_true(image_check(jpeg, &digest, NULL));
    assert_int_equal(truncate(jpeg, 700), 0);
    assert_refused(jpeg, "Premature end");
    assert_false(image_check(jpeg, &digest, NULL));
    assert_refused(scratch_folder_write(state, "empty.png", "", 0), "empty");
    assert_refused(scratch_folder_write(state, "page.png", "<html>", 6), "not a PNG or JPEG");
    assert_refused(scratch_folder_path(state, "absent.png"), "No such file");
}

static void huge_images_are_refused(void **state)
{
    const struct image_size size = {RASTER_MAX_SIDE + 1, 1};
    g_autofree uint8_t *source = g_malloc0(image_bytes(size));
    const char *path = scratch_folder_path(state, "wide.png");
    assert_true(image_save(path, size, source, NULL));
    assert_refused(path, "32769x1 pixels is outside the limits");
}

static void digest_notices_the_first_pixel(void **state)
{
    const struct image_size size = {64, 64};
    const char *path = scratch_folder_path(state, "a.png");
    g_autofree uint8_t *source = noise(image_bytes(size), 5, 256);
    uint64_t digests[3] = {0};
    for (int i = 0; i < 3; i++) {
        source[0] = i == 2;
        assert_true(image_save(path, size, source, NULL) && image_check(path, &digests[i], NULL));
    }
    assert_int_equal(digests[0], digests[1]);
    assert_int_not_equal(digests[0], digests[2]);
}

static void finds_images_in_name_order(void **state)
{
    const char *expected[] = {"a/z.JPG", "b.png", "c.jpeg"};
    const char *others[] = {"._b.png", ".thumbs/d.png", "text/notes.txt"};
    for (int i = 2; i >= 0; i--) {
        scratch_folder_write(state, expected[i], "", 0);
        scratch_folder_write(state, others[i], "", 0);
    }
    assert_int_equal(symlink("..", scratch_folder_path(state, "a/loop")), 0);
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    assert_true(image_find(*state, files, NULL));
    assert_int_equal(files->len, 3);
    for (int i = 0; i < 3; i++)
        assert_string_equal(files->pdata[i], scratch_folder_path(state, expected[i]));

    GError *error = NULL;
    assert_true(image_find(scratch_folder_path(state, others[2]), files, NULL));
    assert_false(image_find(scratch_folder_path(state, "text"), files, &error));
    assert_error_says(&error, "no PNG or JPEG images");
    assert_false(image_find(scratch_folder_path(state, "absent"), files, &error));
    assert_error_says(&error, "absent: No such file");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_folder_test(plain_decoder_undoes_every_filter),
        scratch_folder_test(every_kind_of_png_gives_rgb),
        scratch_folder_test(jpeg_in_colour_and_grey),
        scratch_folder_test(scaling_averages_areas),
        cmocka_unit_test(enlarging_interpolates),
        cmocka_unit_test(libpng_reads_what_we_write),
        scratch_folder_test(damage_is_named),
        scratch_folder_test(huge_images_are_refused),
        scratch_folder_test(digest_notices_the_first_pixel),
        scratch_folder_test(finds_images_in_name_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
