/* What perception reads: tensor files, the notes of a model, a backbone's configuration, and stacks
 * of layers. */
#include "tests/fuzz/targets/files.h"
#include "tests/support/miniature.h"
#include "workers/backbones/backbone.h"
#include "workers/nn/tensor_file.h"
#include "workers/perception/model.h"
#include "workers/perception/stack.h"

bool fuzz_safetensors(const struct fuzz_input *input, GError **error)
{
    g_autoptr(TensorFile) file = tensor_file_read(input->path, error);
    if (!file)
        return false;
    json_decref(tensor_file_note(file, "note"));
    tensor_file_extent(file, "a", 1);
    float values[4];
    tensor_file_get(file, "b", values, G_N_ELEMENTS(values), NULL);
    return tensor_file_get(file, "a", values, G_N_ELEMENTS(values), error);
}

/* The file of a sound, tiny model, made once. */
static GBytes *sound_model(const char *folder)
{
    static GBytes *file;
    if (file)
        return file;
    g_autoptr(json_t) settings = json_pack("{si si ss si si}", "width", 48, "height", 32, "encoder",
                                           "1x1:16 2x2/2:16", "slots", 6, "slot_hidden", 16);
    struct recipe recipe;
    g_assert_true(recipe_load(settings, &recipe, NULL));
    g_autoptr(Model) model = model_create(&recipe, fuzz_schema(), 0, 1, NULL);
    g_autofree char *path = g_build_filename(folder, "sound.safetensors", NULL);
    g_assert_true(model && model_save(model, path, NULL));
    return file = fuzz_read(folder, "sound.safetensors");
}

bool fuzz_model(const struct fuzz_input *input, GError **error)
{
    g_autofree char *path =
        fuzz_write_amended(input, sound_model(input->folder), "model.safetensors", error);
    g_autoptr(Model) model = path ? model_load(path, error) : NULL;
    return model != NULL;
}

/* The input is config.json, beside the sound weights of each family in turn. */
bool fuzz_backbone(const struct fuzz_input *input, GError **error)
{
    static bool written;
    bool fits = false;
    for (enum miniature kind = 0; kind < MINIATURE_KINDS; kind++) {
        g_autofree char *folder = g_strdup_printf("%s-%d", input->folder, (int)kind);
        if (!written)
            miniature_write(kind, folder, 1);
        g_free(fuzz_write(folder, "config.json", input->bytes, input->size));
        g_autoptr(GError) fault = NULL;
        g_autoptr(Backbone) backbone = backbone_open(folder, (struct backbone_options){0}, &fault);
        g_assert_true(!backbone != !fault);
        fits |= backbone != NULL;
    }
    written = true;
    return fits || error_input(error, "the file fits neither family's weights");
}

bool fuzz_stack(const struct fuzz_input *input, GError **error)
{
    struct stack stack;
    struct nn_shape shape = {.height = 160, .width = 240, .channels = 3};
    return stack_parse("encoder", input->bytes, &stack, error) &&
           stack_fit("encoder", &stack, &shape, error);
}
