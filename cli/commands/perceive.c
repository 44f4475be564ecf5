/* groundwork perceive: prints the facts that a model sees in images. */
#include <stdio.h>

#include "base/cores.h"
#include "base/progress.h"
#include "cli/command.h"
#include "cli/options.h"
#include "cli/perceive/overlays.h"
#include "logic/facts_text.h"
#include "workers/perception/diagnostics/export.h"
#include "workers/perception/diagnostics/names.h"
#include "workers/perception/perceiver.h"

static char *format_name, *device_name, *threads_text, *npy_folder, *overlay_folder;
static gboolean doubtful, mapped;

static const GOptionEntry options[] = {
    {"format", 0, 0, G_OPTION_ARG_STRING, &format_name, "jsonl (default), prolog or csv", "FORMAT"},
    {"doubtful", 0, 0, G_OPTION_ARG_NONE, &doubtful, "Also print objects with presence under 0.5",
     NULL},
    {"overlay", 0, 0, G_OPTION_ARG_FILENAME, &overlay_folder,
     "Also draw what the model saw, as a PNG file there for each image", "DIR"},
    {"npy", 0, 0, G_OPTION_ARG_FILENAME, &npy_folder,
     "Also save probabilities and latents there, as .npy files", "DIR"},
    {"umap", 0, 0, G_OPTION_ARG_NONE, &mapped, "With --npy, add a UMAP of each concept's latent",
     NULL},
    {"device", 0, 0, G_OPTION_ARG_STRING, &device_name, "cpu (default), cuda or auto", "DEVICE"},
    {"threads", 0, 0, G_OPTION_ARG_STRING, &threads_text, "Default: all cores", "N"},
    {0},
};

struct printer {
    struct facts_style style;
    GString *text;
    size_t done, total;
    struct progress progress;
    const struct insides *insides;
    struct arrays *arrays; /* NULL without --npy */
    struct overlays overlays;
};

static bool print(void *context, char *const *paths, const struct image_size *sizes,
                  const struct facts *facts, GError **error)
{
    struct printer *printer = context;
    for (size_t i = 0; i < facts->scene_count; i++) {
        struct facts_origin origin = {paths[i], sizes[i].width, sizes[i].height, printer->done++};
        facts_text_append(printer->text, printer->style, facts, i, origin);
        if (printer->arrays)
            arrays_add(printer->arrays,
                       (struct arrays_scene){paths[i], facts, NULL, printer->insides, i});
    }
    if (overlay_folder && !overlays_draw(&printer->overlays, paths, sizes, facts, error))
        return false;
    progress_clear(&printer->progress);
    if (fwrite(printer->text->str, 1, printer->text->len, stdout) != printer->text->len)
        return error_errno(error, ERROR_FAILED, "standard output");
    g_string_truncate(printer->text, 0);
    if (printer->done < printer->total)
        progress_update(&printer->progress, (double)printer->done / (double)printer->total, NULL);
    return true;
}

static bool perceive_all(struct perceiver *perceiver, const GPtrArray *files,
                         struct facts_style style, int threads, GError **error)
{
    const struct schema *schema = perceiver_schema(perceiver);
    g_autoptr(GString) text = g_string_new(NULL);
    struct printer printer = {.style = style,
                              .text = text,
                              .total = files->len,
                              .progress = progress_start("perceiving")};
    if ((npy_folder && !export_prepare(npy_folder, error)) ||
        (overlay_folder && !overlays_prepare(overlay_folder, error)))
        return false;
    unsigned extras = overlay_folder ? INSIDES_ATTENTION : 0;
    if ((npy_folder || overlay_folder) &&
        !(printer.insides = perceiver_look_inside(perceiver, extras, error)))
        return false;
    g_autoptr(GHashTable) names = names_create();
    printer.overlays = (struct overlays){overlay_folder, printer.insides, doubtful, threads, names};
    struct arrays_options wanted = {.doubtful = doubtful, .mapped = mapped, .threads = threads};
    g_autoptr(Arrays) arrays = printer.arrays =
        npy_folder ? arrays_create(npy_folder, schema, printer.insides, wanted) : NULL;
    facts_text_begin(text, style, schema);
    return perceiver_run_files(perceiver, (char **)files->pdata, files->len, print, &printer,
                               error) &&
           (!arrays || export_finish(npy_folder, arrays, error));
}

static bool run(char **operands, GError **error)
{
    int format = FACTS_JSONL, threads = cores_available();
    enum nn_device device;
    if (mapped && !npy_folder)
        return error_input(error, "--umap needs --npy DIR, where the maps go");
    if (!option_choice("format", format_name, facts_format_names, &format, error) ||
        !option_threads(threads_text, &threads, error) ||
        !nn_device_choose(device_name ? device_name : "cpu", &device, error))
        return false;
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    for (char **path = operands + 1; *path; path++)
        if (!image_find(*path, files, error))
            return false;
    g_autoptr(Perceiver) perceiver =
        perceiver_open(operands[0], device, (int)MIN((guint)threads, files->len), error);
    struct facts_style style = {.format = format, .doubtful = doubtful};
    return perceiver && perceive_all(perceiver, files, style, threads, error);
}

const struct command command_perceive = {
    .name = "perceive",
    .operands = "MODEL IMAGE_OR_FOLDER...",
    .summary = "Print the objects and concepts that a model sees in images",
    .examples = "  groundwork perceive model.safetensors scene.png\n"
                "  groundwork perceive model.safetensors photos/ --format prolog > facts.pl\n"
                "  groundwork perceive model.safetensors scene.png --overlay seen\n"
                "  groundwork perceive model.safetensors photos/ --npy arrays --umap\n",
    .min_operands = 2,
    .max_operands = G_MAXINT,
    .options = options,
    .run = run,
};
