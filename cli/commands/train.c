/* groundwork train: trains one perception model and scores it on held-out images. */
#include <glib/gstdio.h>
#include <signal.h>
#include <stdio.h>

#include "base/cores.h"
#include "base/progress.h"
#include "cli/command.h"
#include "cli/options.h"
#include "workers/data/splits/split.h"
#include "workers/perception/model.h"
#include "workers/perception/perceiver.h"
#include "workers/perception/score.h"
#include "workers/perception/train.h"

static char *out, *from, *labels, *seed_text, *minutes_text, *held_out_text, *threads_text;
static char *device_name, *cache, *losses_path, **pairs;

static const GOptionEntry options[] = {
    {"out", 0, 0, G_OPTION_ARG_FILENAME, &out, "The model file to write", "MODEL"},
    {"labels", 0, 0, G_OPTION_ARG_STRING, &labels,
     "Labelled images: a share of the pool or a count (default: all)", "1%|700"},
    {"seed", 0, 0, G_OPTION_ARG_STRING, &seed_text, "Default 0", "S"},
    {"minutes", 0, 0, G_OPTION_ARG_STRING, &minutes_text,
     "Train for this long instead of a number of steps", "M"},
    {"from", 0, 0, G_OPTION_ARG_FILENAME, &from, "Fine-tune this model", "MODEL"},
    {"set", 0, 0, G_OPTION_ARG_STRING_ARRAY, &pairs, "A setting of the model or its training",
     "KEY=VALUE"},
    {"held-out", 0, 0, G_OPTION_ARG_STRING, &held_out_text,
     "Images kept back to score on; 0 for none", "N"},
    {"device", 0, 0, G_OPTION_ARG_STRING, &device_name, "auto (default), cpu or cuda", "DEVICE"},
    {"threads", 0, 0, G_OPTION_ARG_STRING, &threads_text, "Default: all cores", "N"},
    {"cache", 0, 0, G_OPTION_ARG_FILENAME, &cache, "The folder for decoded images", "DIR"},
    {"losses", 0, 0, G_OPTION_ARG_FILENAME, &losses_path, "Write the loss curve here, as CSV",
     "FILE"},
    {0},
};

static volatile sig_atomic_t interrupted;

static void on_signal(int number)
{
    interrupted = 1;
    signal(number, SIG_DFL); /* a second one ends the program at once */
}

struct watcher {
    bool leads, catches_signals;
    struct progress progress;
};

static bool on_progress(void *context, double share, double loss)
{
    struct watcher *watcher = context;
    if (!watcher->catches_signals) { /* until training starts there is nothing to save */
        signal(SIGINT, on_signal);
        signal(SIGTERM, on_signal);
        watcher->catches_signals = true;
    }
    char note[32];
    g_snprintf(note, sizeof note, "loss %.3f", loss);
    if (watcher->leads)
        progress_update(&watcher->progress, share, note);
    return !interrupted;
}

static bool load_recipe(struct recipe *recipe, GError **error)
{
    g_autoptr(json_t) given = settings_from_pairs(pairs, error);
    g_autoptr(Model) source = given && from ? model_load(from, error) : NULL;
    if (!given || (from && !source))
        return false;
    if (source)
        recipe_inherit_network(given, &source->recipe);
    return recipe_load(given, recipe, error);
}

/* Finds out before the training, not after it, whether the model can be written. */
static bool check_output(GError **error)
{
    if (!out)
        return error_input(error, "say where the model goes with --out MODEL");
    g_autofree char *folder = g_path_get_dirname(out);
    if (g_mkdir_with_parents(folder, 0777) != 0 || g_access(folder, W_OK) != 0)
        return error_errno(error, ERROR_INPUT, folder);
    GStatBuf status;
    if (g_stat(out, &status) != 0 || (S_ISREG(status.st_mode) && status.st_size == 0))
        return true;
    g_autoptr(Model) earlier = model_load(out, NULL);
    return earlier || error_input(error, "%s: exists and is not a model, so it is left alone", out);
}

static bool read_options(struct train_request *request, struct split_request *split, GError **error)
{
    const struct group *group = request->group;
    guint64 seed = 0, held_out = 0;
    request->threads = (int)CLAMP(sysconf(_SC_NPROCESSORS_ONLN) / (group ? group->local_size : 1),
                                  1, cores_available());
    if (!option_whole("seed", seed_text, 0, G_MAXINT64, &seed, error) ||
        !option_whole("held-out", held_out_text, 0, DATASET_MAX_IMAGES, &held_out, error) ||
        !option_threads(threads_text, &request->threads, error) ||
        !option_real("minutes", minutes_text, 0.001, 1e6, &request->minutes, error) ||
        !nn_device_choose(device_name ? device_name : "auto", &request->device, error))
        return false;
    request->seed = seed;
    *split = (struct split_request){labels, held_out_text ? (int)held_out : SPLIT_AUTOMATIC, seed};
    return true;
}

static bool print_scores(const struct train_request *request, const struct split *split,
                         GError **error)
{
    if (split->held_out_count == 0)
        return true;
    g_autoptr(Perceiver) perceiver = perceiver_open(out, request->device, request->threads, error);
    g_autoptr(Facts) truth =
        facts_select(dataset_truth(request->dataset), split->held_out, split->held_out_count);
    g_autoptr(Facts) predicted = facts_create(truth->schema);
    if (perceiver)
        perceiver_use_cache(perceiver, cache);
    if (!perceiver || !perceiver_run_dataset(perceiver, request->dataset, split->held_out,
                                             split->held_out_count, predicted, error))
        return false;
    g_autoptr(json_t) scores = score_perception(truth, predicted);
    const char *name;
    json_t *value;
    printf("%-22s %zu\n", "held_out_images", split->held_out_count);
    json_object_foreach (scores, name, value)
        printf("%-22s %.4f\n", name, json_real_value(value));
    return true;
}

static bool train(struct train_request request, const struct split *split, GError **error)
{
    g_autofree char *checkpoint = g_strconcat(out, ".checkpoint", NULL);
    struct watcher watcher = {.leads = !request.group || request.group->rank == 0,
                              .progress = progress_start("training")};
    request.images = split->pool;
    request.image_count = split->pool_count;
    request.labelled = split->labelled;
    request.checkpoint = checkpoint;
    request.losses = losses_path;
    request.on_progress = on_progress;
    request.context = &watcher;
    if (watcher.leads)
        fprintf(stderr, "%s on %zu images, %zu of them labelled (%s)\n",
                g_file_test(checkpoint, G_FILE_TEST_EXISTS) ? "Resuming training" : "Training",
                split->pool_count, split->labelled, nn_device_names[request.device]);
    bool trained = train_model(&request, error);
    progress_clear(&watcher.progress);
    if (!watcher.leads)
        return trained;
    if (!trained && interrupted)
        fprintf(stderr, "The same command goes on from %s\n", checkpoint);
    if (!trained)
        return false;
    g_remove(checkpoint);
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    fprintf(stderr, "Wrote %s after %.1f s\n", out,
            (double)(g_get_monotonic_time() - watcher.progress.started) / G_USEC_PER_SEC);
    return print_scores(&request, split, error);
}

static bool run(char **operands, GError **error)
{
    struct recipe recipe;
    struct split_request division;
    struct train_request request = {
        .recipe = &recipe, .from = from, .out = out, .cache = cache, .group = group_current()};
    if (!read_options(&request, &division, error) || !load_recipe(&recipe, error) ||
        !check_output(error))
        return false;
    g_autoptr(Dataset) dataset = dataset_open(operands[0], error);
    if (!dataset || !dataset_need_images(dataset, error))
        return false;
    g_autoptr(Split) split = split_create(dataset, &division, error);
    request.dataset = dataset;
    return split && train(request, split, error);
}

const struct command command_train = {
    .name = "train",
    .operands = "DATA --out MODEL",
    .summary = "Train a perception model from images and a few labels",
    .examples =
        "  groundwork train CLEVR_v1.0 --labels 1% --minutes 10 --out model.safetensors\n"
        "  groundwork train rendered:7000 --labels 700 --set steps=3000 --out model.safetensors\n"
        "  groundwork train my-scenes --from model.safetensors --out tuned.safetensors\n"
        "  mpirun -n 4 groundwork train CLEVR_v1.0 --out model.safetensors\n",
    .min_operands = 1,
    .max_operands = 1,
    .collective = true,
    .options = options,
    .run = run,
};
