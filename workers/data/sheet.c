#include "workers/data/sheet.h"

#include <string.h>

enum { COLUMNS = 6, ROWS = 4, TILE_WIDTH = 240, CROSS_ARM = 3 };

static void mark(uint8_t *tile, struct image_size size, const float *object)
{
    int column = (int)(object[OBJECT_X] * (float)size.width),
        row = (int)(object[OBJECT_Y] * (float)size.height);
    for (int y = MAX(row - CROSS_ARM, 0); y <= MIN(row + CROSS_ARM, size.height - 1); y++)
        for (int x = MAX(column - CROSS_ARM, 0); x <= MIN(column + CROSS_ARM, size.width - 1); x++)
            if (ABS(x - column) <= 1 || ABS(y - row) <= 1)
                memset(tile + 3 * (y * size.width + x), x == column || y == row ? 255 : 0, 3);
}

bool sheet_write(const struct dataset *dataset, const char *path, GError **error)
{
    if (!dataset_need_images(dataset, error))
        return false;
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return error_input(error, "%s: exists already; remove it or choose another name", path);
    const struct facts *truth = dataset_truth(dataset);
    struct image_size own = dataset_image_size(dataset);
    int height = TILE_WIDTH * own.height / own.width;
    struct image_size size = {TILE_WIDTH, CLAMP(height, TILE_WIDTH / 2, TILE_WIDTH)};
    size_t count = MIN(truth->scene_count, COLUMNS * ROWS), row_bytes = 3 * TILE_WIDTH;
    struct image_size whole = {COLUMNS * size.width,
                               (int)(count + COLUMNS - 1) / COLUMNS * size.height};
    g_autofree uint8_t *sheet = g_malloc0(image_bytes(whole)), *tile = g_malloc(image_bytes(size));
    for (size_t i = 0; i < count; i++) {
        size_t image = i * truth->scene_count / count;
        if (!dataset_read(dataset, image, size.width, size.height, tile, error))
            return false;
        for (int object = 0; object < facts_objects_in(truth, image); object++)
            mark(tile, size, facts_object(truth, image, object));
        for (int y = 0; y < size.height; y++)
            memcpy(sheet + ((i / COLUMNS * size.height + y) * COLUMNS + i % COLUMNS) * row_bytes,
                   tile + y * row_bytes, row_bytes);
    }
    return image_save(path, whole, sheet, error);
}
