/* What perception reads: tensor files, the notes of a model, and stacks of layers. */
#include <string.h>

#include "base/file.h"
#include "tests/fuzz/targets/target.h"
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
    size_t size;
    char *bytes = file_read(path, G_MAXINT, &size, NULL);
    return file = g_bytes_new_take(bytes, size);
}

static void amend_notes(json_t *notes, json_t *changes)
{
    const char *key;
    json_t *change;
    json_object_foreach (changes, key, change) {
        const char *before = json_string_value(json_object_get(notes, key));
        g_autoptr(json_t) note = before ? json_loads(before, 0, NULL) : NULL;
        bool merged = json_object_update(note, change) == 0;
        g_autofree char *text = json_dumps(merged ? note : change, JSON_ENCODE_ANY);
        json_object_set_new(notes, key, json_string(text));
    }
}

/* The input is JSON that amends the notes of a sound model, whose weights would drown mutations. */
bool fuzz_model(const struct fuzz_input *input, GError **error)
{
    g_autoptr(json_t) changes = json_loadb(input->bytes, input->size, 0, NULL);
    if (!changes)
        return error_input(error, "expected JSON");
    size_t size;
    const char *sound = g_bytes_get_data(sound_model(input->folder), &size);
    uint64_t length;
    memcpy(&length, sound, sizeof length);
    size_t data = sizeof length + GUINT64_FROM_LE(length);
    g_autoptr(json_t) header = json_loadb(sound + sizeof length, data - sizeof length, 0, NULL);
    amend_notes(json_object_get(header, "__metadata__"), changes);

    g_autofree char *text = json_dumps(header, JSON_COMPACT);
    length = GUINT64_TO_LE(strlen(text));
    g_autoptr(GString) file = g_string_new_len((const char *)&length, sizeof length);
    g_string_append_len(g_string_append(file, text), sound + data, (gssize)(size - data));
    g_autofree char *path = fuzz_write(input->folder, "model.safetensors", file->str, file->len);
    g_autoptr(Model) model = model_load(path, error);
    return model != NULL;
}

bool fuzz_stack(const struct fuzz_input *input, GError **error)
{
    struct stack stack;
    struct nn_shape shape = {.height = 160, .width = 240, .channels = 3};
    return stack_parse("encoder", input->bytes, &stack, error) &&
           stack_fit("encoder", &stack, &shape, error);
}
