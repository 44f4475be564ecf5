#include "workers/perception/diagnostics/gallery.h"

#include "workers/data/codecs/jpeg_writer.h"
#include "workers/perception/diagnostics/paint.h"

#define SUBFOLDER "gallery"

enum { SIDE = 336, QUALITY = 80 };

struct frame {
    const char *folder;
    int number;
    json_t *entry;
};

/* Names a picture in the entry, and returns its path for the caller to free. */
static char *hang(struct frame frame, const char *role, const char *ending)
{
    g_autofree char *name = g_strdup_printf(SUBFOLDER "/%02d-%s.%s", frame.number, role, ending);
    json_object_set_new(frame.entry, role, json_string(name));
    return g_build_filename(frame.folder, name, NULL);
}

static bool hang_photo(struct frame frame, const char *role, struct image_size size,
                       const uint8_t *rgb, GError **error)
{
    g_autofree char *path = hang(frame, role, "jpg");
    return jpeg_writer_save(path, size, rgb, QUALITY, error);
}

static bool hang_reconstruction(struct frame frame, const struct insides *insides, GError **error)
{
    struct image_size size = insides_reconstruction_size(insides);
    if (size.width == 0)
        return true;
    g_autofree uint8_t *rgb = insides_reconstruction(insides, 0);
    g_autofree char *path = hang(frame, "reconstruction", "png");
    return image_save(path, size, rgb, error);
}

bool gallery_draw(struct exhibit exhibit, const char *folder, int number, json_t *entry,
                  GError **error)
{
    struct frame frame = {folder, number, entry};
    const char *file = dataset_file(exhibit.dataset, exhibit.image);
    struct image_size original = dataset_image_size(exhibit.dataset);
    if (file && !image_load(file, (struct image_size){1, 1}, (uint8_t[3]){0}, &original, error))
        return false;
    g_autofree char *subfolder = g_build_filename(folder, SUBFOLDER, NULL);
    if (g_mkdir_with_parents(subfolder, 0777) != 0)
        return error_errno(error, ERROR_FAILED, subfolder);
    struct image_size size = paint_size(original, SIDE);
    g_autofree uint8_t *rgb = g_malloc(image_bytes(size));
    json_object_update_new(entry, json_pack("{si si}", "width", size.width, "height", size.height));
    if (!dataset_read(exhibit.dataset, exhibit.image, size.width, size.height, rgb, error) ||
        !hang_photo(frame, "picture", size, rgb, error))
        return false;
    return !exhibit.insides || ((!paint_slots(exhibit.insides, exhibit.predicted, 0, size, rgb) ||
                                 hang_photo(frame, "slots", size, rgb, error)) &&
                                hang_reconstruction(frame, exhibit.insides, error));
}
