/* What data sets are made of: images, arrays, scene files, tables and descriptions. */
#include <libdeflate.h>
#include <string.h>

#include "tests/fuzz/targets/files.h"
#include "workers/data/dataset.h"
#include "workers/data/image.h"
#include "workers/data/readers/array_file.h"
#include "workers/data/readers/description.h"
#include "workers/data/readers/scene_file.h"

enum { SIDE = 8, PNG_HEADER_BYTES = 13, ARRAY_ROWS = 16 };

static bool load_image(const char *path, GError **error)
{
    uint8_t rgb[SIDE * SIDE * 3];
    uint64_t digest;
    image_check(path, &digest, NULL);
    return image_load(path, (struct image_size){SIDE, SIDE}, rgb, NULL, error);
}

bool fuzz_image(const struct fuzz_input *input, GError **error)
{
    return load_image(input->path, error);
}

static void append_number(GString *file, uint32_t number)
{
    number = GUINT32_TO_BE(number);
    g_string_append_len(file, (const char *)&number, sizeof number);
}

static void append_chunk(GString *file, const char *type, const char *data, size_t size)
{
    append_number(file, (uint32_t)size);
    size_t start = file->len;
    g_string_append_len(g_string_append(file, type), data, (gssize)size);
    append_number(file, libdeflate_crc32(0, file->str + start, file->len - start));
}

/* The input is a PNG header and its filtered rows, which get their compression and checksums here
 * so that mutations reach the filters. */
bool fuzz_png_rows(const struct fuzz_input *input, GError **error)
{
    if (input->size < PNG_HEADER_BYTES)
        return error_input(error, "expected a header");
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(0);
    size_t size = input->size - PNG_HEADER_BYTES;
    size_t room = libdeflate_zlib_compress_bound(compressor, size);
    g_autofree char *packed = g_malloc(room);
    size =
        libdeflate_zlib_compress(compressor, input->bytes + PNG_HEADER_BYTES, size, packed, room);
    libdeflate_free_compressor(compressor);

    g_autoptr(GString) file = g_string_new("\x89PNG\r\n\x1a\n");
    append_chunk(file, "IHDR", input->bytes, PNG_HEADER_BYTES);
    append_chunk(file, "IDAT", packed, size);
    append_chunk(file, "IEND", "", 0);
    g_autofree char *path = fuzz_write(input->folder, "rows.png", file->str, file->len);
    return load_image(path, error);
}

bool fuzz_npz(const struct fuzz_input *input, GError **error)
{
    g_auto(ArrayFile) array = {.path = input->path, .name = "imgs", .type = ARRAY_BYTES};
    uint8_t rows[ARRAY_ROWS][2][2];
    return array_file_open(&array, "npz", (size_t[]){0, 2, 2, 1}, error) &&
           array_file_read(&array, 0, MIN(array.shape[0], ARRAY_ROWS), rows, error);
}

static bool check_scene(void *context G_GNUC_UNUSED, const struct scene_record *record,
                        GError **error G_GNUC_UNUSED)
{
    g_assert_true(record->count >= 0 && record->count <= FACTS_MAX_OBJECTS);
    g_assert_true(record->class >= -1 && record->class < SCENE_FILE_MAX_CLASSES);
    return true;
}

bool fuzz_scenes(const struct fuzz_input *input, GError **error)
{
    return scene_file_read(input->path, true, check_scene, NULL, NULL) ||
           scene_file_read(input->path, false, check_scene, NULL, error);
}

/* The data set is left unopened, since a description may point anywhere on the disk. */
bool fuzz_description(const struct fuzz_input *input, GError **error)
{
    g_autoptr(json_t) description = description_open(input->folder, error);
    return description != NULL;
}

/* The target's file name decides which reader takes the folder. */
bool fuzz_dataset(const struct fuzz_input *input, GError **error)
{
    static const char *const names[] = {"a.png", "b.png", "ISIC_0000001.png",
                                        "CLEVRTEX_full_000000.png"};
    static const uint8_t black[SIDE * SIDE * 3];
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_build_filename(input->folder, names[i], NULL);
        g_assert_true(g_file_test(path, G_FILE_TEST_EXISTS) ||
                      image_save(path, (struct image_size){SIDE, SIDE}, black, NULL));
    }
    g_autoptr(Dataset) dataset = dataset_open(input->folder, error);
    return dataset != NULL;
}
