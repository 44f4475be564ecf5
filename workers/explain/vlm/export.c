/* Writes the examples in the ShareGPT layout, their description and the configuration. */
#include "workers/explain/vlm/export.h"

#include <string.h>

#include "base/cores.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/parallel.h"
#include "base/tree.h"
#include "workers/explain/vlm/prompt.h"

#define PICTURE "images/%06zu.png"

enum { PIXELS_A_TOKEN = 28 * 28, SPARE_TOKENS = 256 };

/* The paper gives the model, LoRA and 8 epochs. The rest is usual for a card of 24 GB. */
static const char usual_settings[] =
    "{\"template\": \"qwen3_vl_nothink\", \"stage\": \"sft\", \"do_train\": true,"
    " \"finetuning_type\": \"lora\", \"lora_rank\": 8, \"lora_target\": \"all\","
    " \"dataset_dir\": \".\", \"dataset\": \"chains\", \"output_dir\": \"adapter\","
    " \"num_train_epochs\": 8, \"learning_rate\": 0.0001, \"lr_scheduler_type\": \"cosine\","
    " \"warmup_ratio\": 0.1, \"per_device_train_batch_size\": 1,"
    " \"gradient_accumulation_steps\": 8, \"bf16\": true, \"seed\": 0,"
    " \"save_strategy\": \"epoch\", \"logging_steps\": 10, \"report_to\": \"none\"}";

static const char description[] =
    "{\"chains\": {\n"
    "  \"file_name\": \"" EXPORT_EXAMPLES "\",\n"
    "  \"formatting\": \"sharegpt\",\n"
    "  \"columns\": {\"messages\": \"conversations\", \"images\": \"images\"}\n"
    "}}\n";

struct export
{
    const struct export_request *request;
    const struct casebook *casebook;
    const GArray *training;
};

static bool write_picture(void *context, size_t item, GError **error)
{
    const struct export *export = context;
    uint32_t index = g_array_index(export->training, uint32_t, item);
    g_autoptr(GByteArray) picture = prompt_picture(export->casebook->cases->entries[index].image,
                                                   export->request->pixels, error);
    g_autofree char *path = g_strdup_printf("%s/" PICTURE, export->request->folder, item);
    return picture && file_write(path, picture->data, picture->len, error);
}

/* The prompt has every concept and class, and so every word that an answer can hold. */
static bool check_words(const char *prompt, GError **error)
{
    g_autoptr(GRegex) marks = g_regex_new("<(image|video|audio|\\|\\w+\\|)>", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(marks, prompt, 0, &match))
        return true;
    g_autofree char *mark = g_match_info_fetch(match, 0);
    return error_input(error,
                       "a concept or class holds '%s', which the model would not read as "
                       "text; rename it in the data",
                       mark);
}

/* Stores the bytes of the longest example in *longest. */
static json_t *make_examples(const struct export *export, size_t *longest, GError **error)
{
    const struct cases *cases = export->casebook->cases;
    g_autofree char *prompt = prompt_text(cases->lexicon);
    if (!check_words(prompt, error))
        return NULL;
    g_autoptr(json_t) question = json_pack("{ss ss+}", "from", "human", "value", "<image>", prompt);
    g_autoptr(json_t) examples = json_array();
    for (size_t item = 0; item < export->training->len; item++) {
        uint32_t index = g_array_index(export->training, uint32_t, item);
        const struct chain *chain =
            casebook_chain(export->casebook, index, CHAIN_TEACHING, export->request->method);
        if (!chain)
            error_input(error, "%s: training case %s has no chain by the method %s",
                        export->request->explanation, cases->entries[index].id,
                        chain_method_names[export->request->method]);
        if (!chain || !prompt_check_image(&cases->entries[index], error))
            return NULL;
        g_autofree char *text = chain_text(chain, cases->lexicon);
        json_array_append_new(examples, json_pack("{s[O{ss ss}] s[o]}", "conversations", question,
                                                  "from", "gpt", "value", text, "images",
                                                  json_sprintf(PICTURE, item)));
        *longest = MAX(*longest, strlen(prompt) + strlen(text));
    }
    return g_steal_pointer(&examples);
}

/* Each value is written as JSON, which YAML reads as the same. No token is shorter than a byte, so
 * the cut-off can take no example's diagnosis. */
static char *configuration(const struct export_request *request, size_t longest)
{
    g_autofree char *model = g_file_test(request->model, G_FILE_TEST_IS_DIR)
                                 ? g_canonicalize_filename(request->model, NULL)
                                 : g_strdup(request->model);
    g_autoptr(json_t) settings =
        json_pack("{ss si si}", "model_name_or_path", model, "image_max_pixels", request->pixels,
                  "cutoff_len", (int)longest + request->pixels / PIXELS_A_TOKEN + SPARE_TOKENS);
    json_object_update_new(settings, json_loads(usual_settings, 0, NULL));
    json_object_update(settings, (json_t *)request->overrides);
    GString *text = g_string_new(
        "# `groundwork tune` runs this. So does `llamafactory-cli train " EXPORT_CONFIGURATION
        "`, from this folder.\n");
    const char *name;
    json_t *value;
    json_object_foreach (settings, name, value) {
        g_autofree char *written = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
        if (!json_is_null(value))
            g_string_append_printf(text, "%s: %s\n", name, written);
    }
    return g_string_free(text, FALSE);
}

/* A hash of the concepts, the classes and the training cases' names. */
static struct hash training_hash(const struct cases *cases)
{
    g_autoptr(json_t) tree = json_pack("[o]", lexicon_to_json(cases->lexicon));
    for (size_t i = 0; i < cases->count; i++)
        if (cases->entries[i].split == DATASET_TRAIN)
            json_array_append_new(tree, json_string(cases->entries[i].id));
    return hash_json(tree);
}

static bool write_origin(const struct export *export, GError **error)
{
    g_autofree char *explanation = g_canonicalize_filename(export->request->explanation, NULL);
    struct hash hash = training_hash(export->casebook->cases);
    g_autoptr(json_t) origin =
        json_pack("{ss ss ss}", "explanation", explanation, "method",
                  chain_method_names[export->request->method], "training", hash.text);
    return origin ? tree_write(export->request->folder, EXPORT_ORIGIN, origin, error)
                  : error_input(error, "%s: the path is not UTF-8", export->request->explanation);
}

bool export_write(const struct export_request *request, size_t *count, GError **error)
{
    const char *folder = request->folder;
    g_autofree char *path = g_build_filename(folder, EXPORT_CONFIGURATION, NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return error_input(error, "%s exists already; choose another folder with --out", path);
    g_autoptr(Casebook) casebook = casebook_read(request->explanation, error);
    if (!casebook)
        return false;
    g_autoptr(GArray) training = casebook_taught(casebook);
    if ((*count = training->len) == 0)
        return error_input(error, "%s: no training case has a teaching chain",
                           request->explanation);
    struct export export = {request, casebook, training};
    size_t longest = 0;
    g_autoptr(json_t) examples = make_examples(&export, &longest, error);
    g_autofree char *settings = configuration(request, longest);
    g_autofree char *listing = g_build_filename(folder, "dataset_info.json", NULL);
    /* The configuration comes last, and so marks a whole export. */
    return examples &&
           parallel_each(*count, cores_available(), "writing images", write_picture, &export,
                         error) &&
           tree_write(folder, EXPORT_EXAMPLES, examples, error) &&
           file_write_text(listing, description, error) && write_origin(&export, error) &&
           file_write_text(path, settings, error);
}

struct casebook *export_read_origin(const char *folder, char **explanation, GError **error)
{
    g_autofree char *path = g_build_filename(folder, EXPORT_ORIGIN, NULL);
    g_autoptr(json_t) origin = tree_read(folder, EXPORT_ORIGIN, NULL);
    const char *source = NULL, *training = NULL;
    if (json_unpack(origin, "{ss ss}", "explanation", &source, "training", &training) != 0) {
        error_input(error, "%s is missing or damaged; `groundwork export` makes a tuning folder",
                    path);
        return NULL;
    }
    g_autoptr(Casebook) casebook = casebook_read(*explanation = g_strdup(source), error);
    if (!casebook)
        return NULL;
    struct hash hash = training_hash(casebook->cases);
    if (strcmp(hash.text, training) == 0)
        return g_steal_pointer(&casebook);
    error_input(error,
                "%s has other training cases or concepts than when it was exported to %s; "
                "export it again",
                source, folder);
    return NULL;
}
