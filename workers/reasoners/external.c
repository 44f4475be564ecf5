/* The `external` reasoner: a user's program that is given a task folder (docs/reasoners.md).
 *
 * The command is split into words once and never goes through a shell. The folder is private to
 * its owner, and it and any process that the command leaves running last as long as the theory.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "logic/facts_text.h"
#include "workers/reasoners/kind.h"

enum { OUTPUT_LIMIT = 256 << 20, SUMMARY_LIMIT = 500, POLL_MICROSECONDS = 2000 };

struct model {
    char **words, *folder, *summary;
    int timeout;
    GPid group;   /* 0 until it is started */
    int lifeline; /* the input of its leader */
};

static void join_group(void *group)
{
    if (setpgid(0, *(const GPid *)group) != 0)
        _exit(ERROR_FAILED);
}

/* The command and all that it starts share a process group. Its leader does nothing but end the
 * group when its input closes, which also happens if this process is killed. */
static bool start_group(struct model *model, GError **error)
{
    char *words[] = {"/bin/sh", "-c", "read -r _; kill -s KILL 0", NULL};
    return g_spawn_async_with_pipes(NULL, words, NULL, G_SPAWN_DO_NOT_REAP_CHILD, join_group,
                                    &(GPid){0}, &model->group, &model->lifeline, NULL, NULL, error);
}

static void end_group(const struct model *model)
{
    killpg(model->group, SIGKILL);
    close(model->lifeline);
    waitpid(model->group, NULL, 0);
}

static void destroy(void *data)
{
    struct model *model = data;
    if (model->group)
        end_group(model);
    if (model->folder)
        file_remove_tree(model->folder);
    g_strfreev(model->words);
    g_free(model->folder);
    g_free(model->summary);
    g_free(model);
}

static bool put_file(const struct model *model, const char *name, const char *text, GError **error)
{
    g_autofree char *path = g_build_filename(model->folder, name, NULL);
    return file_write_quickly(path, text, strlen(text), error);
}

static bool put_scenes(const struct model *model, const char *name, enum facts_format format,
                       const struct facts *facts, GError **error)
{
    struct facts_style style = {format, true};
    g_autoptr(GString) text = g_string_new(NULL);
    facts_text_begin(text, style, facts->schema);
    for (size_t scene = 0; scene < facts->scene_count; scene++) {
        char image[24];
        g_snprintf(image, sizeof image, "s%zu", scene);
        facts_text_append(text, style, facts, scene,
                          (struct facts_origin){image, 1000, 1000, scene});
    }
    return put_file(model, name, text->str, error);
}

static bool put_task(const struct model *model, struct examples examples,
                     const struct reasoner_options *options, GError **error)
{
    g_autoptr(GString) labels = g_string_new(NULL);
    g_autoptr(GString) clauses = g_string_new(":- discontiguous pos/1, neg/1.\n");
    for (size_t scene = 0; scene < examples.facts->scene_count; scene++) {
        g_string_append(labels, examples.labels[scene] ? "1\n" : "0\n");
        g_string_append_printf(clauses, "%s(holds(s%zu)).\n",
                               examples.labels[scene] ? "pos" : "neg", scene);
    }
    g_autoptr(json_t) task =
        json_pack("{si sI si so}", "version", 1, "seed", (json_int_t)(options->seed & G_MAXINT32),
                  "threads", options->threads, "schema", schema_to_json(examples.facts->schema));
    g_autofree char *text = json_dumps(task, JSON_INDENT(1));
    return put_file(model, "task.json", text, error) &&
           put_file(model, "labels.txt", labels->str, error) &&
           put_file(model, "exs.pl", clauses->str, error) &&
           put_scenes(model, "train.jsonl", FACTS_JSONL, examples.facts, error) &&
           put_scenes(model, "bk.pl", FACTS_PROLOG, examples.facts, error);
}

static bool await(const struct model *model, GPid child, GError **error)
{
    int seconds = model->timeout;
    int64_t deadline = g_get_monotonic_time() + seconds * G_TIME_SPAN_SECOND;
    int status;
    pid_t ended;
    while ((ended = waitpid(child, &status, WNOHANG)) == 0) {
        if (g_get_monotonic_time() > deadline) {
            killpg(model->group, SIGKILL);
            kill(child, SIGKILL); /* in case it left the group */
            waitpid(child, &status, 0);
            return error_failed(error, "it ran longer than command_timeout, %d s", seconds);
        }
        g_usleep(POLL_MICROSECONDS);
    }
    return ended < 0 ? error_errno(error, ERROR_FAILED, "waiting for it")
                     : g_spawn_check_wait_status(status, error);
}

/* Runs `COMMAND verb FOLDER`, and returns its standard output for the caller to free. */
static char *call(const struct model *model, const char *verb, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)model->words);
    g_strv_builder_add_many(builder, verb, model->folder, NULL);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_autofree char *path = g_build_filename(model->folder, ".output", NULL);
    int output = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (output < 0) {
        error_errno(error, ERROR_FAILED, path);
        return NULL;
    }
    GPid child;
    bool done =
        g_spawn_async_with_fds(NULL, words, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
                               join_group, &(GPid){model->group}, &child, -1, output, -1, error) &&
        await(model, child, error);
    close(output);
    if (!done)
        g_prefix_error(error, "the external reasoner '%s' failed to %s: ", words[0], verb);
    return done ? file_read(path, OUTPUT_LIMIT, NULL, error) : NULL;
}

static bool learn_into(struct model *model, struct examples examples,
                       const struct reasoner_options *options, GError **error)
{
    if (!g_shell_parse_argv(options->command, NULL, &model->words, error) ||
        !(model->folder = g_dir_make_tmp("groundwork-task-XXXXXX", error)) ||
        !put_task(model, examples, options, error) || !start_group(model, error))
        return false;
    g_autofree char *output = call(model, "learn", error);
    if (!output)
        return false;
    size_t length = strcspn(g_strstrip(output), "\r\n");
    model->summary = g_utf8_make_valid(length ? output : options->command,
                                       length ? (gssize)MIN(length, SUMMARY_LIMIT) : -1);
    return true;
}

static void *learn(struct examples examples, const struct reasoner_options *options, GError **error)
{
    struct model *model = g_new0(struct model, 1);
    model->timeout = options->command_timeout;
    if (learn_into(model, examples, options, error))
        return model;
    destroy(model);
    return NULL;
}

static bool read_verdicts(char *output, bool *verdicts, size_t wanted, GError **error)
{
    size_t count = 0;
    for (char *rest, *word = strtok_r(output, " \t\r\n", &rest); word;
         word = strtok_r(NULL, " \t\r\n", &rest), count++) {
        bool yes = strcmp(word, "1") == 0 || g_ascii_strcasecmp(word, "true") == 0;
        if (!yes && strcmp(word, "0") != 0 && g_ascii_strcasecmp(word, "false") != 0)
            return error_input(error, "the external reasoner's verdict %zu is '%.40s', not 0 or 1",
                               count + 1, word);
        if (count < wanted)
            verdicts[count] = yes;
    }
    return count == wanted ||
           error_input(error, "the external reasoner gave %zu verdicts for %zu scenes", count,
                       wanted);
}

static bool predict(const void *model, const struct facts *facts, bool *verdicts, GError **error)
{
    if (!put_scenes(model, "test.jsonl", FACTS_JSONL, facts, error) ||
        !put_scenes(model, "test.pl", FACTS_PROLOG, facts, error))
        return false;
    g_autofree char *output = call(model, "predict", error);
    return output && read_verdicts(output, verdicts, facts->scene_count, error);
}

static char *summary(const void *model)
{
    return g_strdup(((const struct model *)model)->summary);
}

const struct reasoner_kind reasoner_external = {"external", learn, destroy, summary,
                                                .predict = predict};
