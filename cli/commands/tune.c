/* groundwork tune: trains a tuning folder's adapter, picks the checkpoint with the best validation
 * accuracy, and tests that one. Every stage goes on from where an earlier run stopped. */

#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/hash.h"
#include "cli/command.h"
#include "cli/tuning/factory.h"
#include "cli/tuning/vlm.h"
#include "proto/process.h"
#include "workers/explain/explainer.h"
#include "workers/explain/vlm/evaluation.h"
#include "workers/explain/vlm/export.h"
#include "workers/explain/vlm/prompt.h"

/* LLaMA-Factory answers one request at a time, so a second only hides the first one's transfer. */
enum { CONCURRENCY = 2, TIMEOUT = 1800 };

struct tuning {
    const struct factory *factory;
    const struct casebook *casebook;
    const struct rules *rules;
    struct answers *answers;
    const json_t *fields;
    const char *adapter; /* the checkpoint in hand, and its server once one is needed */
    struct factory_server process;
    struct server *server;
};

static const struct server *start_server(void *context, GError **error)
{
    struct tuning *tuning = context;
    if (!tuning->server && factory_serve(tuning->factory, tuning->adapter, &tuning->process, error))
        tuning->server =
            server_open(&(struct server_options){tuning->process.address, tuning->process.key, NULL,
                                                 TIMEOUT, SERVER_RETRIES, vlm_stops},
                        error);
    return tuning->server;
}

static void take_checkpoint(struct tuning *tuning, const char *adapter)
{
    if (tuning->adapter == adapter)
        return;
    g_clear_pointer(&tuning->server, server_close);
    factory_server_end(&tuning->process);
    tuning->adapter = adapter;
}

static int pixels_of(const struct factory *factory)
{
    const char *text = json_string_value(json_object_get(factory->settings, "image_max_pixels"));
    gint64 pixels = text ? g_ascii_strtoll(text, NULL, 10) : PROMPT_PIXELS;
    return (int)CLAMP(pixels, PROMPT_MIN_PIXELS, PROMPT_MAX_PIXELS);
}

static json_t *evaluate(struct tuning *tuning, enum dataset_part split, const char *folder,
                        GError **error)
{
    g_autofree char *path = g_build_filename(tuning->adapter, "adapter_model.safetensors", NULL);
    struct hash weights;
    if (!hash_file(path, &weights, error))
        return NULL;
    g_autofree char *prompt = prompt_text(tuning->casebook->cases->lexicon);
    struct inquiry inquiry = {
        .cases = tuning->casebook->cases,
        .start_server = start_server,
        .context = tuning,
        .source = weights.text,
        .answers = tuning->answers,
        .model = "tuned",
        .prompt = prompt,
        .fields = tuning->fields,
        .pixels = pixels_of(tuning->factory),
        .concurrency = CONCURRENCY,
        .stops = vlm_stops,
    };
    g_autoptr(json_t) metrics =
        evaluation_run(&(struct evaluation){&inquiry, tuning->casebook->about, tuning->rules, split,
                                            .folder = folder},
                       error);
    return metrics && evaluation_check_whole(metrics, folder, error) ? g_steal_pointer(&metrics)
                                                                     : NULL;
}

/* Of equals, the later one wins. */
static const char *select_checkpoint(struct tuning *tuning, const GPtrArray *checkpoints,
                                     GError **error)
{
    const char *best = NULL;
    double most = -1;
    for (guint i = 0; i < checkpoints->len; i++) {
        take_checkpoint(tuning, checkpoints->pdata[i]);
        g_autofree char *name = g_path_get_basename(tuning->adapter);
        g_autofree char *folder = g_build_filename("val", name, NULL);
        g_autoptr(json_t) metrics = evaluate(tuning, DATASET_VAL, folder, error);
        if (!metrics)
            return NULL;
        double accuracy = json_real_value(json_object_get(metrics, "accuracy"));
        g_printerr("%s: validation accuracy %.3f\n", tuning->adapter, accuracy);
        best = accuracy >= most ? tuning->adapter : best;
        most = MAX(most, accuracy);
    }
    if (!best)
        error_input(error, "%s/ has no checkpoint; see save_strategy in " EXPORT_CONFIGURATION,
                    tuning->factory->output);
    return best;
}

static bool select_and_test(struct tuning *tuning, GError **error)
{
    g_autoptr(GPtrArray) checkpoints = factory_checkpoints(tuning->factory);
    const char *best = select_checkpoint(tuning, checkpoints, error);
    take_checkpoint(tuning, best);
    g_autoptr(json_t) metrics = best ? evaluate(tuning, DATASET_TEST, "test", error) : NULL;
    take_checkpoint(tuning, NULL);
    if (!metrics)
        return false;
    g_autofree char *line = g_strconcat(best, "\n", NULL);
    printf("%-25s %s", "checkpoint", line);
    evaluation_print(metrics);
    return file_write_text("test/checkpoint.txt", line, error);
}

/* In tokens, of which none is shorter than a byte. A model that rambles costs no more than this. */
static int longest_answer(const struct casebook *casebook)
{
    size_t longest = 0;
    for (int method = 0; method < CHAIN_METHODS; method++) {
        for (size_t i = 0; i < casebook->cases->count; i++) {
            const struct chain *chain = casebook_chain(casebook, i, CHAIN_TEACHING, method);
            g_autofree char *text = chain ? chain_text(chain, casebook->cases->lexicon) : NULL;
            longest = MAX(longest, text ? strlen(text) : 0);
        }
    }
    return (int)longest + 1;
}

/* Hours of training must not end in a missing image. */
static bool check_cases(const struct cases *cases, GError **error)
{
    for (enum dataset_part split = DATASET_VAL; split <= DATASET_TEST; split++) {
        g_autoptr(GArray) which = cases_labelled(cases, split);
        if (which->len == 0)
            return error_input(error, "no case of the split '%s' has a label",
                               dataset_part_names[split]);
        for (guint i = 0; i < which->len; i++)
            if (!prompt_check_image(&cases->entries[g_array_index(which, uint32_t, i)], error))
                return false;
    }
    return true;
}

static bool run(char **operands, GError **error)
{
    g_autofree char *explanation = NULL;
    g_autoptr(Casebook) casebook = export_read_origin(operands[0], &explanation, error);
    g_autoptr(Explainer) explainer = casebook ? explainer_read(explanation, error) : NULL;
    if (!explainer || !check_cases(casebook->cases, error))
        return false;
    g_auto(Factory) factory = {0};
    g_autoptr(Answers) answers = NULL;
    if (!factory_open(&factory, operands[0], error) || !(answers = answers_open(".", error)))
        return false;
    process_catch_stops();
    g_autoptr(json_t) fields = json_pack("{si}", "max_tokens", longest_answer(casebook));
    struct tuning tuning = {&factory, casebook, explainer->rules, answers, .fields = fields};
    return (factory_train(&factory, error) && select_and_test(&tuning, error)) ||
           vlm_note_stop(error);
}

const struct command command_tune = {
    .name = "tune",
    .operands = "TUNING",
    .summary = "Fine-tune with LLaMA-Factory, select on validation accuracy, and test",
    .examples = "  groundwork tune tuning\n",
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
