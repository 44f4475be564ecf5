/* An append-only file of JSON lines, by the hash of each request. */
#include "workers/explain/vlm/answers.h"

#include <errno.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

struct answers {
    char *path;
    FILE *file;
    json_t *earlier;
};

void answer_clear(struct vlm_answer *answer)
{
    g_clear_pointer(&answer->completion.text, g_free);
    g_clear_pointer(&answer->failure, g_free);
}

static bool read_earlier(struct answers *answers)
{
    g_autofree char *line = NULL;
    size_t room = 0;
    bool torn = false;
    for (ssize_t length; (length = getline(&line, &room, answers->file)) > 0;) {
        g_autoptr(json_t) entry = json_loads(line, 0, NULL);
        const char *request = json_string_value(json_object_get(entry, "request"));
        if (request)
            json_object_set(answers->earlier, request, entry);
        torn = line[length - 1] != '\n';
    }
    return !ferror(answers->file) && (!torn || fputc('\n', answers->file) != EOF);
}

struct answers *answers_open(const char *folder, GError **error)
{
    struct answers *answers = g_new0(struct answers, 1);
    answers->path = g_build_filename(folder, ANSWERS_FILE, NULL);
    answers->earlier = json_object();
    bool opened =
        g_mkdir_with_parents(folder, 0777) == 0 && (answers->file = fopen(answers->path, "a+e"));
    if (opened && flock(fileno(answers->file), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        error_input(error, "%s: another run is asking into this folder", folder);
    else if (!opened || !read_earlier(answers))
        error_errno(error, ERROR_FAILED, answers->path);
    else
        return answers;
    answers_close(answers);
    return NULL;
}

void answers_close(struct answers *answers)
{
    if (!answers)
        return;
    if (answers->file)
        fclose(answers->file);
    json_decref(answers->earlier);
    g_free(answers->path);
    g_free(answers);
}

void answers_find(const struct answers *answers, const char *request, struct vlm_answer *answer)
{
    const json_t *entry = json_object_get(answers->earlier, request);
    answer->completion = (struct completion){
        .text = g_strdup(json_string_value(json_object_get(entry, "text"))),
        .cut = json_is_true(json_object_get(entry, "cut")),
        .timeouts = (int)json_integer_value(json_object_get(entry, "timeouts")),
        .retries = (int)json_integer_value(json_object_get(entry, "retries")),
    };
    answer->failure = g_strdup(json_string_value(json_object_get(entry, "failure")));
    answer->reused = answer->completion.text;
}

bool answers_add(struct answers *answers, const char *request, const char *id,
                 const struct vlm_answer *answer, GError **error)
{
    const struct completion *completion = &answer->completion;
    g_autoptr(json_t) entry =
        json_pack("{ss ss ss* ss* sb si si}", "request", request, "id", id, "text",
                  completion->text, "failure", answer->failure, "cut", completion->cut, "timeouts",
                  completion->timeouts, "retries", completion->retries);
    g_autofree char *line = json_dumps(entry, JSON_COMPACT);
    return (fprintf(answers->file, "%s\n", line) > 0 && fflush(answers->file) == 0 &&
            fdatasync(fileno(answers->file)) == 0) ||
           error_errno(error, ERROR_FAILED, answers->path);
}
