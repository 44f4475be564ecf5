/* dSprites: one white shape on black in each image, in an npz file. The 3 GB of pixels are streamed
 * and kept as bits. Orientation is left out, since the shapes' symmetries hide it. */
#include <string.h>

#include "workers/data/codecs/raster.h"
#include "workers/data/digest.h"
#include "workers/data/readers/array_file.h"
#include "workers/data/readers/reader.h"
#include "workers/data/words.h"

enum { SIDE = 64, BLOCK = 256, USUAL_POOL = 20000 };
enum { SHAPE, SIZE, SCALE };

/* The last columns of latents_values. The full file has a constant colour before them. */
enum { LATENT_SHAPE, LATENT_SCALE, LATENTS = 5 };

struct sprite {
    uint64_t rows[SIDE]; /* bit x is column x */
};

static bool named_as_archive(const char *path)
{
    return words_end_in(path, WORDS(".npz"));
}

static bool named_as_sprites(const char *path)
{
    return named_as_archive(path) && strcasestr(strrchr(path, '/'), "sprites");
}

static GPtrArray *find_archives(const char *path)
{
    return reader_files(
        path, 0, g_file_test(path, G_FILE_TEST_IS_DIR) ? named_as_sprites : named_as_archive);
}

static bool recognises(const char *path)
{
    g_autoptr(GPtrArray) files = find_archives(path);
    return files->len;
}

static struct schema *sprite_schema(void)
{
    struct schema *schema = schema_create();
    schema_add_concept(schema, "shape", CONCEPT_CATEGORICAL, CONCEPT_OF_OBJECT,
                       WORDS("square", "ellipse", "heart"));
    schema_add_concept(schema, "size", CONCEPT_CATEGORICAL, CONCEPT_OF_OBJECT,
                       WORDS("small", "large"));
    schema_add_concept(schema, "scale", CONCEPT_NUMERIC, CONCEPT_OF_OBJECT, NULL);
    return schema;
}

static void pack(const uint8_t *pixels, struct sprite *sprite)
{
    for (int y = 0; y < SIDE; y++) {
        uint64_t row = 0;
        for (int x = 0; x < SIDE; x += 8, pixels += 8) {
            uint64_t eight;
            memcpy(&eight, pixels, sizeof eight);
            /* The product gathers the low bit of each byte in the top byte. */
            eight = GUINT64_FROM_LE(eight) & UINT64_C(0x0101010101010101);
            row |= (eight * UINT64_C(0x0102040810204080) >> 56) << x;
        }
        sprite->rows[y] = row;
    }
}

static void find_center(const struct sprite *sprite, float *object)
{
    int count = 0, sum_x = 0, sum_y = 0;
    for (int y = 0; y < SIDE; y++) {
        for (uint64_t bits = sprite->rows[y]; bits; bits &= bits - 1) {
            count++;
            sum_x += __builtin_ctzll(bits);
            sum_y += y;
        }
    }
    object[OBJECT_X] = ((float)sum_x / (float)MAX(count, 1) + 0.5f) / SIDE;
    object[OBJECT_Y] = ((float)sum_y / (float)MAX(count, 1) + 0.5f) / SIDE;
}

static bool add_sprite(struct dataset *dataset, const struct sprite *sprite, const double *latents,
                       GError **error)
{
    const struct schema_concept *concepts = dataset->truth->schema->concepts;
    double shape = latents[LATENT_SHAPE], scale = latents[LATENT_SCALE];
    size_t index = facts_add_scene(dataset->truth, 1);
    if ((shape != 1 && shape != 2 && shape != 3) || !(scale > 0 && scale <= 1))
        return error_input(error, "%s: image %zu has shape %g and scale %g, unlike any of dSprites",
                           dataset->path, index, shape, scale);
    float *object = facts_object(dataset->truth, index, 0);
    object[OBJECT_PRESENCE] = 1;
    find_center(sprite, object);
    object[concepts[SHAPE].column + (int)shape - 1] = 1;
    object[concepts[SIZE].column + (scale > 0.75)] = 1;
    object[concepts[SCALE].column] = (float)scale;
    struct dataset_entry entry = {
        .key = index, .pixels = digest_bytes(sprite, sizeof *sprite), .has_objects = true};
    return dataset_add(dataset, entry, error);
}

static bool read_sprites(struct dataset *dataset, struct array *images, struct array *latents,
                         GError **error)
{
    size_t count = images->shape[0], columns = latents->shape[1];
    if (columns != LATENTS && columns != LATENTS + 1)
        return error_input(error, "%s: latents_values has %zu columns, not 5 or 6", images->path,
                           columns);
    struct sprite *sprites = g_new(struct sprite, count);
    dataset->store = g_bytes_new_take(sprites, count * sizeof *sprites);
    g_autofree uint8_t *pixels = g_malloc(BLOCK * array_row_bytes(images));
    double values[BLOCK * (LATENTS + 1)];
    for (size_t first = 0; first < count; first += BLOCK) {
        size_t rows = MIN(count - first, BLOCK);
        if (!array_file_read(images, first, rows, pixels, error) ||
            !array_file_read(latents, first, rows, values, error))
            return false;
        for (size_t i = 0; i < rows; i++) {
            pack(pixels + i * SIDE * SIDE, &sprites[first + i]);
            if (!add_sprite(dataset, &sprites[first + i], values + (i + 1) * columns - LATENTS,
                            error))
                return false;
        }
    }
    return true;
}

static bool load(struct dataset *dataset, GError **error)
{
    g_autoptr(GPtrArray) files = find_archives(dataset->path);
    const char *path = files->pdata[0];
    if (files->len > 1)
        return error_input(error,
                           "%s: has several archives, such as %s and %s; give the path of one",
                           dataset->path, path, (const char *)files->pdata[1]);
    g_autoptr(Schema) schema = sprite_schema();
    dataset->truth = facts_create(schema);
    dataset->size = (struct image_size){SIDE, SIDE};
    dataset->usual_pool = USUAL_POOL;
    g_auto(ArrayFile) images = {.path = path, .name = "imgs", .type = ARRAY_BYTES};
    g_auto(ArrayFile) latents = {.path = path, .name = "latents_values", .type = ARRAY_DOUBLES};
    return array_file_open(&images, "npz", (size_t[]){0, SIDE, SIDE, 1}, error) &&
           array_file_open(&latents, "npz", (size_t[]){images.shape[0], 0, 1, 1}, error) &&
           read_sprites(dataset, &images, &latents, error);
}

static bool read_image(const struct dataset *dataset, size_t image, struct image_size size,
                       uint8_t *rgb, G_GNUC_UNUSED GError **error)
{
    const struct sprite *sprites = g_bytes_get_data(dataset->store, NULL);
    const struct sprite *sprite = &sprites[dataset_entry(dataset, image)->key];
    g_auto(Raster) raster = raster_square(SIDE);
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            memset(raster.pixels + 3 * (y * SIDE + x), sprite->rows[y] >> x & 1 ? 255 : 0, 3);
    raster_scale(&raster, size, rgb);
    return true;
}

const struct reader reader_dsprites = {
    .layout = "dSprites",
    .expected = "its npz file",
    .recognises = recognises,
    .load = load,
    .read = read_image,
};
