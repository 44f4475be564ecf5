/* 3D Shapes' HDF5 file. It is compressed across 15,000 images at a time, so reading any one means
 * unpacking all of those: each such block is unpacked once, on demand, into the user's cache. */
#include <fcntl.h>
#include <math.h>
#include <unistd.h>

#include "workers/data/cache/records.h"
#include "workers/data/codecs/raster.h"
#include "workers/data/digest.h"
#include "workers/data/readers/array_file.h"
#include "workers/data/readers/reader.h"
#include "workers/data/shapes3d.h"
#include "workers/data/words.h"

enum { BLOCK = 15000, IMAGE_BYTES = SHAPES3D_SIDE * SHAPES3D_SIDE * 3, USUAL_POOL = 20000 };
enum { FLOOR, WALL, COLOR, SCALE, SHAPE, ORIENTATION, FACTORS };

/* The file does not say where the object is; it stands a little below the middle. */
static const float center_x = 0.5f, center_y = 0.6f;

struct store {
    char *path;
    struct hash hash;
};

/* The HDF5 library may not be entered by two threads. */
static GMutex library;

static bool named_as_hdf5(const char *path)
{
    return words_end_in(path, WORDS(".h5", ".hdf5"));
}

static bool named_as_published(const char *path)
{
    return g_str_has_suffix(path, "/3dshapes.h5");
}

static GPtrArray *find_files(const char *path)
{
    return reader_files(path, 0,
                        g_file_test(path, G_FILE_TEST_IS_DIR) ? named_as_published : named_as_hdf5);
}

static bool recognises(const char *path)
{
    g_autoptr(GPtrArray) files = find_files(path);
    return files->len;
}

static void free_store(void *pointer)
{
    struct store *store = pointer;
    g_free(store->path);
    g_free(store);
}

static bool open_images(struct array *images, const char *path, GError **error)
{
    *images = (struct array){.path = path, .name = "images", .type = ARRAY_BYTES};
    return array_file_open(images, "hdf5", (size_t[]){0, SHAPES3D_SIDE, SHAPES3D_SIDE, 3}, error);
}

/* The index of a factor's value, or -1. */
static int step_of(double value, double step, int count)
{
    double index = round(value / step);
    return index >= 0 && index < count && fabs(value / step - index) < 0.01 ? (int)index : -1;
}

static bool add_scene(struct dataset *dataset, const double *factors, uint64_t file, GError **error)
{
    size_t index = dataset->entries->len;
    int shape = step_of(factors[SHAPE], 1, SHAPES3D_SHAPES);
    struct shapes3d_scene scene = {
        .floor = step_of(factors[FLOOR], 0.1, SHAPES3D_HUES),
        .wall = step_of(factors[WALL], 0.1, SHAPES3D_HUES),
        .color = step_of(factors[COLOR], 0.1, SHAPES3D_HUES),
        .shape = MAX(shape, 0),
        .x = center_x,
        .y = center_y,
    };
    if (scene.floor < 0 || scene.wall < 0 || scene.color < 0 || shape < 0 ||
        !(fabs(factors[SCALE] - 1) < 0.3))
        return error_input(error, "%s: the labels of image %zu are unlike any of 3D Shapes",
                           dataset->path, index);
    scene.scale = (float)factors[SCALE];
    shapes3d_add_scene(dataset->truth, &scene);
    struct dataset_entry entry = {
        .key = index, .pixels = digest_join(file, index), .has_objects = true};
    return dataset_add(dataset, entry, error);
}

static bool load(struct dataset *dataset, GError **error)
{
    g_autoptr(GPtrArray) files = find_files(dataset->path);
    struct store *store = g_new0(struct store, 1);
    store->path = g_strdup(files->pdata[0]);
    dataset->store = g_bytes_new_with_free_func(store, sizeof *store, free_store, store);
    g_autoptr(Schema) schema = shapes3d_schema();
    dataset->truth = facts_create(schema);
    dataset->size = (struct image_size){SHAPES3D_SIDE, SHAPES3D_SIDE};
    dataset->usual_pool = USUAL_POOL;

    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&library);
    g_auto(ArrayFile) images = {0};
    g_auto(ArrayFile) labels = {.path = store->path, .name = "labels", .type = ARRAY_DOUBLES};
    if (!open_images(&images, store->path, error) ||
        !array_file_open(&labels, "hdf5", (size_t[]){images.shape[0], FACTORS, 1, 1}, error) ||
        !hash_file(store->path, &store->hash, error))
        return false;
    g_autofree double *factors = g_new(double, labels.shape[0] * FACTORS);
    uint64_t file = digest_bytes(&store->hash, sizeof store->hash);
    bool done = array_file_read(&labels, 0, labels.shape[0], factors, error);
    for (size_t i = 0; done && i < labels.shape[0]; i++)
        done = add_scene(dataset, factors + i * FACTORS, file, error);
    return done;
}

static bool read_unpacked(const char *block, size_t image, uint8_t *rgb)
{
    int file = open(block, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool done = pread(file, rgb, IMAGE_BYTES, (off_t)(image % BLOCK * IMAGE_BYTES)) == IMAGE_BYTES;
    close(file);
    return done;
}

static bool unpack(const struct store *store, const char *block, size_t image, uint8_t *rgb,
                   GError **error)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&library);
    if (read_unpacked(block, image, rgb))
        return true;
    g_auto(ArrayFile) images = {0};
    if (!open_images(&images, store->path, error))
        return false;
    if (image >= images.shape[0])
        return error_input(error, "%s: has changed since it was opened", store->path);
    size_t first = image - image % BLOCK, count = MIN(images.shape[0] - first, BLOCK);
    g_autofree uint8_t *rows = g_malloc(count * IMAGE_BYTES);
    if (!array_file_read(&images, first, count, rows, error))
        return false;
    memcpy(rgb, rows + (image - first) * IMAGE_BYTES, IMAGE_BYTES);
    return file_write(block, rows, count * IMAGE_BYTES, error);
}

static bool read_image(const struct dataset *dataset, size_t image, struct image_size size,
                       uint8_t *rgb, GError **error)
{
    const struct store *store = g_bytes_get_data(dataset->store, NULL);
    size_t row = dataset_entry(dataset, image)->key;
    g_autofree char *folder = records_user_folder();
    g_autofree char *block =
        g_strdup_printf("%s/%s-%zu.block", folder, store->hash.text, row / BLOCK);
    g_auto(Raster) raster = raster_square(SHAPES3D_SIDE);
    if (!read_unpacked(block, row, raster.pixels) &&
        !unpack(store, block, row, raster.pixels, error))
        return false;
    raster_scale(&raster, size, rgb);
    return true;
}

const struct reader reader_shapes3d = {
    .layout = "3D Shapes",
    .expected = "3dshapes.h5",
    .recognises = recognises,
    .load = load,
    .read = read_image,
};
