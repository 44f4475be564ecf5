/* The command lines, environment and files of LLaMA-Factory 0.9. */
#include "cli/tuning/factory.h"

#include <fcntl.h>
#include <signal.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/yaml_tree.h"
#include "proto/process.h"
#include "workers/explain/vlm/export.h"

#define SERVER_LOG "server.log"

enum { POLL_MICROSECONDS = 100000, MAX_LOG_BYTES = 1 << 26, KEY_BYTES = 16 };

/* The settings of training that also decide how the model is loaded. */
static const char *const model_keys[] = {
    "model_name_or_path", "model_revision",      "template",         "cache_dir",
    "trust_remote_code",  "image_max_pixels",    "image_min_pixels", "quantization_bit",
    "flash_attn",         "quantization_method", "default_system",   "enable_thinking",
};

bool factory_open(struct factory *factory, const char *folder, GError **error)
{
    g_autofree char *program = g_find_program_in_path(FACTORY_PROGRAM);
    if (!program)
        return error_input(error, "there is no " FACTORY_PROGRAM
                                  " on the PATH; `pip install llamafactory` gives it");
    factory->program = g_canonicalize_filename(program, NULL);
    if (chdir(folder) != 0)
        return error_errno(error, ERROR_INPUT, folder);
    size_t size;
    g_autofree char *text = file_read(EXPORT_CONFIGURATION, YAML_MAX_BYTES, &size, error);
    if (!text)
        return false;
    struct places *places = places_create();
    factory->settings = yaml_to_tree(text, size, EXPORT_CONFIGURATION, true, places, error);
    places_destroy(places);
    factory->output = json_string_value(json_object_get(factory->settings, "output_dir"));
    return factory->settings &&
           (factory->output || error_input(error, EXPORT_CONFIGURATION ": output_dir is missing"));
}

void factory_clear(struct factory *factory)
{
    g_free(factory->program);
    json_decref(factory->settings);
}

static int by_step(const void *first, const void *second)
{
    return strverscmp(*(char *const *)first, *(char *const *)second);
}

GPtrArray *factory_checkpoints(const struct factory *factory)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) folder = g_dir_open(factory->output, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));)
        if (g_regex_match_simple("\\Acheckpoint-\\d+\\z", name, G_REGEX_RAW, 0))
            g_ptr_array_add(names, g_build_filename(factory->output, name, NULL));
    g_ptr_array_sort(names, by_step);
    return names;
}

/* The trainer writes its state last, but would resume from a checkpoint that lacks it. */
static bool set_aside_torn(GPtrArray *checkpoints, GError **error)
{
    if (checkpoints->len == 0)
        return true;
    g_autofree char *last = g_strdup(checkpoints->pdata[checkpoints->len - 1]);
    g_autofree char *path = g_build_filename(last, "trainer_state.json", NULL);
    g_autofree char *state = file_read(path, MAX_LOG_BYTES, NULL, NULL);
    if (state && g_str_has_suffix(state, "\n}\n")) /* not parsed, as a loss of NaN is not JSON */
        return true;
    g_autofree char *aside = g_strconcat(last, ".torn-XXXXXX", NULL);
    g_ptr_array_remove_index(checkpoints, checkpoints->len - 1);
    return (g_mkdtemp(aside) && rename(last, aside) == 0) || error_errno(error, ERROR_FAILED, last);
}

/* LLaMA-Factory would go on from checkpoints that other settings made, without a word. */
static bool check_unchanged(const struct factory *factory, bool begun, GError **error)
{
    struct hash examples;
    if (!hash_file(EXPORT_EXAMPLES, &examples, error))
        return false;
    g_autoptr(json_t) inputs = json_pack("[Os]", factory->settings, examples.text);
    struct hash hash = hash_json(inputs);
    g_autofree char *path = g_build_filename(factory->output, "inputs.hash", NULL);
    g_autofree char *earlier = begun ? file_read(path, sizeof hash.text, NULL, NULL) : NULL;
    if (earlier && strcmp(earlier, hash.text) != 0)
        return error_input(error,
                           EXPORT_CONFIGURATION
                           " or " EXPORT_EXAMPLES " has changed since training "
                           "began; change it back, or move %s/ away to start afresh",
                           factory->output);
    return file_write_text(path, hash.text, error);
}

static void end_process(pid_t process)
{
    kill(-process, SIGTERM);
    process_finish(process, process_now() + STOP_GRACE_SECONDS);
}

bool factory_train(const struct factory *factory, GError **error)
{
    g_autoptr(GPtrArray) checkpoints = factory_checkpoints(factory);
    bool finished = file_exists_in(factory->output, "train_results.json");
    if (!set_aside_torn(checkpoints, error) ||
        !check_unchanged(factory, finished || checkpoints->len > 0, error))
        return false;
    if (finished)
        return true;
    char *argv[] = {factory->program, "train", EXPORT_CONFIGURATION, NULL};
    pid_t process =
        process_start(&(struct process_request){argv, NULL, SIGTERM, STDERR_FILENO}, error);
    if (!process)
        return false;
    int status;
    while (!process_poll(process, &status)) {
        if (process_stop_count()) {
            end_process(process);
            return error_failed(error, "stopped");
        }
        g_usleep(POLL_MICROSECONDS);
    }
    g_autofree char *outcome = process_describe(status);
    return status == 0 || error_failed(error, FACTORY_PROGRAM " train %s", outcome);
}

/* By default it would listen on every interface, and write each image to its log. */
static char **server_environment(const char *key)
{
    char **environment = g_environ_setenv(g_get_environ(), "API_HOST", "127.0.0.1", TRUE);
    environment = g_environ_setenv(environment, "API_PORT", "0", TRUE);
    environment = g_environ_setenv(environment, "API_VERBOSE", "0", TRUE);
    return g_environ_setenv(environment, "API_KEY", key, TRUE);
}

static pid_t start_server(const struct factory *factory, const char *adapter, const char *key,
                          GError **error)
{
    g_autoptr(GPtrArray) argv = g_ptr_array_new_with_free_func(g_free);
    process_add(argv, "%s", factory->program);
    process_add(argv, "api");
    process_add(argv, "--adapter_name_or_path=%s", adapter);
    for (size_t i = 0; i < G_N_ELEMENTS(model_keys); i++) {
        const char *value = json_string_value(json_object_get(factory->settings, model_keys[i]));
        if (value)
            process_add(argv, "--%s=%s", model_keys[i], value);
    }
    g_ptr_array_add(argv, NULL);
    int log = open(SERVER_LOG, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (log < 0)
        return error_errno(error, ERROR_FAILED, SERVER_LOG);
    g_auto(GStrv) environment = server_environment(key);
    pid_t process = process_start(
        &(struct process_request){(char **)argv->pdata, environment, SIGTERM, log}, error);
    close(log);
    return process;
}

/* The port comes from the server's own log, so no other program can be taken for it. */
static char *announced_address(void)
{
    g_autofree char *log = file_read(SERVER_LOG, MAX_LOG_BYTES, NULL, NULL);
    g_autoptr(GRegex) line =
        g_regex_new("running on \\Khttp://127\\.0\\.0\\.1:\\d+(?= )", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return log && g_regex_match(line, log, 0, &match) ? g_match_info_fetch(match, 0) : NULL;
}

bool factory_serve(const struct factory *factory, const char *adapter,
                   struct factory_server *server, GError **error)
{
    unsigned char secret[KEY_BYTES];
    randombytes_buf(secret, sizeof secret);
    server->key = g_base64_encode(secret, sizeof secret);
    if (!(server->process = start_server(factory, adapter, server->key, error)))
        return false;
    while (!(server->address = announced_address())) {
        int status;
        if (process_stop_count())
            return error_failed(error, "stopped");
        if (process_poll(server->process, &status)) {
            server->process = 0;
            g_autofree char *outcome = process_describe(status);
            return error_failed(error, FACTORY_PROGRAM " api %s; see " SERVER_LOG, outcome);
        }
        g_usleep(POLL_MICROSECONDS);
    }
    return true;
}

void factory_server_end(struct factory_server *server)
{
    if (server->process)
        end_process(server->process);
    g_free(server->address);
    g_free(server->key);
    *server = (struct factory_server){0};
}
