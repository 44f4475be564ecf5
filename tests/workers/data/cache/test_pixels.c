/* The cache of decoded images, under sharing, damage and a full disk. */
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/scratch_folder.h"
#include "workers/data/cache/pixels.h"
#include "workers/data/readers/rendered.h"
#include "workers/data/synth.h"

enum { IMAGES = 200, WIDTH = 24, HEIGHT = 16, BYTES = WIDTH * HEIGHT * 3 };
static const struct image_size size = {WIDTH, HEIGHT};

/* Opens the cache for every `stride`th image. One thread, as OpenMP does not survive a fork. */
static struct pixels *open_every(const struct dataset *dataset, size_t stride, const char *folder,
                                 GError **error)
{
    uint32_t images[IMAGES];
    size_t count = 0;
    for (size_t image = 0; image < dataset_truth(dataset)->scene_count; image += stride)
        images[count++] = (uint32_t)image;
    return pixels_open(dataset, size, images, count, folder, 1, error);
}

static bool serves(const struct dataset *dataset, size_t stride, const char *folder)
{
    g_autoptr(Pixels) pixels = open_every(dataset, stride, folder, NULL);
    uint8_t rgb[BYTES];
    for (size_t image = 0; pixels && image < pixels->count; image += stride)
        if (!dataset_read(dataset, image, WIDTH, HEIGHT, rgb, NULL) ||
            memcmp(rgb, pixels->rgb + image * BYTES, BYTES) != 0)
            return false;
    return pixels;
}

static const char *only_pixel_file(void **state)
{
    g_autoptr(GDir) folder = g_dir_open(*state, 0, NULL);
    const char *found = NULL;
    for (const char *name; (name = g_dir_read_name(folder));) {
        if (g_str_has_suffix(name, ".data")) {
            assert_null(found);
            found = scratch_folder_path(state, name);
        }
    }
    assert_non_null(found);
    return found;
}

static void pools_of_any_size_share_one_file(void **state)
{
    g_autoptr(Dataset) small = rendered_pool((struct rendering){&style_clevr, 1}, NULL, 40);
    g_autoptr(Dataset) large = rendered_pool((struct rendering){&style_clevr, 1}, NULL, IMAGES);
    assert_true(serves(small, 7, *state) && serves(large, 3, *state) && serves(small, 1, *state));
    only_pixel_file(state);
    g_autoptr(Dataset) other = rendered_pool((struct rendering){&style_clevr, 2}, NULL, 40);
    assert_true(serves(other, 1, *state));
}

static void cached_images_are_not_decoded_again(void **state)
{
    const char *folder = scratch_folder_path(state, "data");
    assert_true(synth_write(&(struct synth_request){folder, {2, 0}, 1, 1}, NULL));
    g_autoptr(Dataset) dataset = dataset_open(folder, NULL);
    assert_true(serves(dataset, 2, *state));
    for (size_t image = 0; image < 2; image++)
        assert_int_equal(unlink(dataset_file(dataset, image)), 0);
    g_autoptr(Pixels) pixels = open_every(dataset, 2, *state, NULL);
    assert_non_null(pixels);
    GError *error = NULL;
    assert_null(open_every(dataset, 1, *state, &error));
    assert_error_says(&error, "CLEVR_train_000001.png: No such file");
}

static void damage_is_repaired(void **state)
{
    g_autoptr(Dataset) dataset = rendered_pool((struct rendering){&style_clevr, 1}, NULL, 50);
    assert_true(serves(dataset, 1, *state));
    int file = open(only_pixel_file(state), O_WRONLY);
    assert_int_equal(pwrite(file, (uint8_t[100]){0}, 100, 3 * BYTES), 100);
    assert_int_equal(ftruncate(file, 20 * BYTES + 5), 0);
    close(file);
    assert_true(serves(dataset, 1, *state));
}

static void processes_fill_it_together(void **state)
{
    g_autoptr(Dataset) dataset = rendered_pool((struct rendering){&style_clevr, 1}, NULL, IMAGES);
    pid_t children[4];
    for (int i = 0; i < 4; i++)
        if ((children[i] = fork()) == 0)
            _exit(!serves(dataset, 1 + i / 2, *state));
    for (int i = 0, status; i < 4; i++) {
        assert_int_equal(waitpid(children[i], &status, 0), children[i]);
        assert_int_equal(status, 0);
    }
}

static void no_room_is_an_error(void **state)
{
    g_autoptr(Dataset) dataset = rendered_pool((struct rendering){&style_clevr, 1}, NULL, 50);
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){10 * BYTES + 1, usual.rlim_max});
    GError *error = NULL;
    struct pixels *pixels = open_every(dataset, 1, *state, &error);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_null(pixels);
    assert_int_equal(error_status(error), ERROR_FAILED);
    assert_error_says(&error, ".data: File too large");
    assert_true(serves(dataset, 1, *state));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_folder_test(processes_fill_it_together),
        scratch_folder_test(pools_of_any_size_share_one_file),
        scratch_folder_test(cached_images_are_not_decoded_again),
        scratch_folder_test(damage_is_repaired),
        scratch_folder_test(no_room_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
