#include "cli/perceive/overlays.h"

#include <string.h>

#include "base/file.h"
#include "base/parallel.h"
#include "workers/perception/diagnostics/names.h"
#include "workers/perception/diagnostics/paint.h"
#include "workers/report/draw/print.h"
#include "workers/report/overlay.h"

struct batch {
    const struct overlays *overlays;
    char *const *paths;
    const struct image_size *sizes;
    const struct facts *facts;
    const char **names;
};

bool overlays_prepare(const char *folder, GError **error)
{
    /* Otherwise `--overlay a.png b.png` would take an image for the folder. */
    if (image_named_as_one(folder))
        return error_input(error, "--overlay takes a folder, and %s is named like an image",
                           folder);
    return g_mkdir_with_parents(folder, 0777) == 0 || error_errno(error, ERROR_INPUT, folder);
}

static bool draw_one(void *context, size_t scene, GError **error)
{
    const struct batch *batch = context;
    const struct overlays *overlays = batch->overlays;
    struct image_size size = paint_size(batch->sizes[scene], OVERLAY_SIDE);
    g_autofree uint8_t *rgb = g_malloc(image_bytes(size));
    if (!image_load(batch->paths[scene], size, rgb, NULL, error))
        return false;
    paint_slots(overlays->insides, batch->facts, scene, size, rgb);
    g_autoptr(Drawing) drawing = overlay_draw(
        &(struct overlay){rgb, size, batch->facts, scene, overlays->doubtful, paint_colour});
    g_autoptr(GString) file = g_string_new(NULL);
    g_autofree char *path =
        g_strdup_printf("%s/%s.overlay.png", overlays->folder, batch->names[scene]);
    return print_append(file, drawing, 1, error) && file_write(path, file->str, file->len, error);
}

bool overlays_draw(const struct overlays *overlays, char *const *paths,
                   const struct image_size *sizes, const struct facts *facts, GError **error)
{
    g_autofree const char **names = g_new(const char *, facts->scene_count);
    for (size_t i = 0; i < facts->scene_count; i++) {
        g_autofree char *stem = g_path_get_basename(paths[i]);
        if (image_named_as_one(stem))
            *strrchr(stem, '.') = '\0';
        names[i] = names_claim(overlays->names, stem);
    }
    struct batch batch = {overlays, paths, sizes, facts, names};
    return parallel_each(facts->scene_count,
                         (int)MIN((size_t)overlays->threads, facts->scene_count), NULL, draw_one,
                         &batch, error);
}
