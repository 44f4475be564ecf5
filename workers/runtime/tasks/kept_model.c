#include "workers/runtime/tasks/kept_model.h"

#include "base/file.h"
#include "base/tree.h"

#define MAX_MODEL_BYTES ((size_t)8 << 30)

char *kept_model_path(const json_t *places, const char *id)
{
    return g_build_filename(tree_text(places, "store"), id, KEPT_MODEL_FILE, NULL);
}

struct perceiver *kept_model_open(const struct errand *errand, const char *id, GError **error)
{
    enum nn_device device;
    if (!nn_device_choose(tree_text(errand->inputs, "device"), &device, error))
        return NULL;
    g_autofree char *path = kept_model_path(errand->places, id);
    struct perceiver *perceiver = perceiver_open(path, device, 1, error);
    if (perceiver)
        perceiver_use_cache(perceiver,
                            json_string_value(json_object_get(errand->places, "pixels")));
    return perceiver;
}

bool kept_model_has_losses(const struct errand *errand, const char *id)
{
    g_autofree char *path =
        g_build_filename(tree_text(errand->places, "store"), id, KEPT_LOSSES_FILE, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

bool kept_model_copy(const struct errand *errand, const char *id, const char *file,
                     const char *copy, GError **error)
{
    g_autofree char *from = g_build_filename(tree_text(errand->places, "store"), id, file, NULL);
    g_autofree char *to = g_build_filename(errand->work, copy, NULL);
    size_t size;
    g_autofree char *bytes = file_read(from, MAX_MODEL_BYTES, &size, error);
    return bytes && file_write(to, bytes, size, error);
}
