/* Builds each request, looks for its answer among the stored ones, and else sends it. */
#include "workers/explain/vlm/inquiry.h"

#include <stdatomic.h>
#include <string.h>

#include "base/cores.h"
#include "base/hash.h"
#include "base/parallel.h"
#include "workers/explain/vlm/prompt.h"

#define IMAGE_URL "data:image/png;base64,"

enum { MAX_TOKENS = 1024, MAX_FAILURES_IN_A_ROW = 16 };

struct round {
    const struct inquiry *inquiry;
    const struct question *questions;
    struct vlm_answer *answers;
    const struct server *server;
    struct hash *names;
    atomic_int missing;
    atomic_int failures; /* since the last success */
};

/* The chain's text up to its diagnosis, or NULL without a chain. */
static char *findings_text(const struct chain *given, const struct lexicon *lexicon)
{
    if (!given)
        return NULL;
    struct chain undecided = {given->statements, given->count, -1};
    char *text = chain_text(&undecided, lexicon);
    *g_strrstr(text, " Diagnosis:") = '\0';
    return text;
}

/* The request, with its image still empty. */
static json_t *request_tree(const struct inquiry *inquiry, const char *findings)
{
    g_autofree char *question =
        findings && inquiry->restate
            ? g_strdup_printf(
                  "%s\n\nThese findings have been checked: %s\nGive only the diagnosis.",
                  inquiry->prompt, findings)
            : g_strdup(inquiry->prompt);
    json_t *messages =
        json_pack("[{ss s[{ss s{ss}} {ss ss}]}]", "role", "user", "content", "type", "image_url",
                  "image_url", "url", IMAGE_URL, "type", "text", "text", question);
    json_t *request = json_pack("{so ss si si}", "messages", messages, "model", inquiry->model,
                                "temperature", 0, "max_tokens", MAX_TOKENS);
    if (findings && !inquiry->restate) {
        json_array_append_new(messages,
                              json_pack("{ssss}", "role", "assistant", "content", findings));
        json_object_set_new(request, "continue_final_message", json_true());
        json_object_set_new(request, "add_generation_prompt", json_false());
    }
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)inquiry->fields, name, value) {
        if (json_is_null(value))
            json_object_del(request, name);
        else
            json_object_set_new(request, name, json_deep_copy(value));
    }
    return request;
}

/* A hash of everything that decides the answer. */
static bool request_name(const struct inquiry *inquiry, const json_t *request,
                         const struct case_entry *entry, struct hash *name, GError **error)
{
    struct hash contents;
    if (!hash_file(entry->image, &contents, error))
        return false;
    g_autoptr(json_t) whole =
        json_pack("[Osssi]", request, inquiry->source, entry->id, contents.text, inquiry->pixels);
    *name = hash_json(whole);
    return true;
}

/* The picture is spliced in as text, since it needs no escaping and is most of the request. */
static char *request_body(const json_t *request, const char *image, int pixels, GError **error)
{
    g_autoptr(GByteArray) picture = prompt_picture(image, pixels, error);
    if (!picture)
        return NULL;
    g_autofree char *frame = json_dumps(request, JSON_COMPACT);
    g_autofree char *encoded = g_base64_encode(picture->data, picture->len);
    const char *gap = strstr(frame, IMAGE_URL) + strlen(IMAGE_URL);
    g_autofree char *before = g_strndup(frame, (size_t)(gap - frame));
    return g_strconcat(before, encoded, gap, NULL);
}

/* Returns false if the round must end. */
static bool note_failure(struct round *round, const GError *fault, GError **error)
{
    if (error_status(fault) == ERROR_INPUT)
        return error_input(error, "%s", fault->message);
    return ++round->failures < MAX_FAILURES_IN_A_ROW ||
           error_failed(error,
                        "%d cases in a row failed, the last with: %s\nThe answers so far are "
                        "kept, and the same command goes on from them",
                        MAX_FAILURES_IN_A_ROW, fault->message);
}

static json_t *request_for(const struct round *round, size_t item, char **findings)
{
    *findings = findings_text(round->questions[item].given, round->inquiry->cases->lexicon);
    return request_tree(round->inquiry, *findings);
}

static const struct case_entry *case_of(const struct round *round, size_t item)
{
    return &round->inquiry->cases->entries[round->questions[item].index];
}

static bool look_up(void *context, size_t item, GError **error)
{
    struct round *round = context;
    g_autofree char *findings = NULL;
    g_autoptr(json_t) request = request_for(round, item, &findings);
    if (!prompt_check_image(case_of(round, item), error) ||
        !request_name(round->inquiry, request, case_of(round, item), &round->names[item], error))
        return false;
    answers_find(round->inquiry->answers, round->names[item].text, &round->answers[item]);
    round->missing += !round->answers[item].reused;
    return true;
}

static bool send_request(void *context, size_t item, GError **error)
{
    struct round *round = context;
    const struct inquiry *inquiry = round->inquiry;
    struct vlm_answer *answer = &round->answers[item];
    if (inquiry->stops())
        return error_failed(error, "stopped");
    if (answer->reused)
        return true;
    g_autofree char *findings = NULL;
    g_autoptr(json_t) request = request_for(round, item, &findings);
    g_autofree char *body =
        request_body(request, case_of(round, item)->image, inquiry->pixels, error);
    if (!body)
        return false;
    bool failed_before = answer->failure;
    answer->completion.retries += failed_before;
    answer_clear(answer);
    g_autoptr(GError) fault = NULL;
    if (server_complete(round->server, body, &answer->completion, &fault))
        round->failures = 0;
    else
        answer->failure = g_utf8_make_valid(fault->message, -1);
    /* llama.cpp repeats what it was given to continue. */
    char *text = answer->completion.text;
    if (findings && text && g_str_has_prefix(text, findings))
        memmove(text, text + strlen(findings), strlen(text) - strlen(findings) + 1);
    /* Cases that always fail must not end every later run before it reaches the others. */
    bool excused = fault && failed_before && error_status(fault) != ERROR_INPUT;
    return answers_add(inquiry->answers, round->names[item].text, case_of(round, item)->id, answer,
                       error) &&
           (!fault || excused || note_failure(round, fault, error));
}

bool inquiry_ask(const struct inquiry *inquiry, const struct question *questions,
                 struct vlm_answer *answers, size_t count, GError **error)
{
    g_autofree struct hash *names = g_new(struct hash, count);
    struct round round = {inquiry, questions, answers, .names = names};
    if (!parallel_each(count, cores_available(), "checking images", look_up, &round, error))
        return false;
    return round.missing == 0 ||
           ((round.server = inquiry->start_server(inquiry->context, error)) &&
            parallel_each(count, inquiry->concurrency, "asking", send_request, &round, error) &&
            (!inquiry->stops() || error_failed(error, "stopped")));
}
