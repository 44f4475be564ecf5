/* Checks the address, and turns HTTP's replies into completions, retries or errors. */
#include "workers/explain/vlm/server.h"

#include <math.h>
#include <string.h>

#include "base/file.h"
#include "workers/backbones/download/http.h"

#define COMPLETIONS "/chat/completions"
#define FIRST_PAUSE 0.5

enum { MAX_PAUSE = 120, MAX_QUOTED = 300, MIN_SECRET = 8 };

struct server {
    struct server_options options;
    char *address;
    const struct http *http;
};

/* A refused address is not repeated, since it may hold a secret. */
static char *usual_address(const char *given, GError **error)
{
    g_autoptr(GUri) uri = g_uri_parse(given, G_URI_FLAGS_ENCODED, NULL);
    const char *scheme = uri ? g_uri_get_scheme(uri) : "", *host = uri ? g_uri_get_host(uri) : NULL;
    if (!host || !*host || (strcmp(scheme, "http") != 0 && strcmp(scheme, "https") != 0)) {
        error_input(error, "--server must be an address such as http://localhost:8080/v1");
        return NULL;
    }
    if (g_uri_get_userinfo(uri) || g_uri_get_query(uri) || g_uri_get_fragment(uri)) {
        error_input(error, "--server must hold no user, password or query; a key belongs in "
                           "the variable GROUNDWORK_API_KEY");
        return NULL;
    }
    g_autoptr(GString) path = g_string_new(g_uri_get_path(uri));
    while (g_str_has_suffix(path->str, "/"))
        g_string_truncate(path, path->len - 1);
    if (g_str_has_suffix(path->str, COMPLETIONS))
        g_string_truncate(path, path->len - strlen(COMPLETIONS));
    else if (path->len == 0)
        g_string_assign(path, "/v1");
    return g_uri_join(G_URI_FLAGS_ENCODED, scheme, NULL, host, g_uri_get_port(uri), path->str, NULL,
                      NULL);
}

struct server *server_open(const struct server_options *options, GError **error)
{
    if (options->key && !g_regex_match_simple("\\A[[:graph:]]+\\z", options->key, G_REGEX_RAW, 0)) {
        error_input(error, "GROUNDWORK_API_KEY holds a space, a line break or the like");
        return NULL;
    }
    g_autoptr(Server) server = g_new0(struct server, 1);
    server->options = *options;
    if (!(server->address = usual_address(options->address, error)) ||
        !(server->http = file_load_module("download", HTTP_CLIENT, error)))
        return NULL;
    return g_steal_pointer(&server);
}

void server_close(struct server *server)
{
    if (server)
        g_free(server->address);
    g_free(server);
}

const char *server_address(const struct server *server)
{
    return server->address;
}

/* A short key, such as "none", is a placeholder, and hiding it would damage answers. */
static char *without_key(const struct server *server, const char *text)
{
    GString *clean = g_string_new(text);
    if (server->options.key && strlen(server->options.key) >= MIN_SECRET)
        g_string_replace(clean, server->options.key, "[key]", 0);
    return g_string_free(clean, FALSE);
}

/* The start of the server's own words about an error, on one line. */
static char *complaint(const struct server *server, const char *body)
{
    g_autoptr(json_t) tree = json_loads(body, 0, NULL);
    const json_t *fault = json_object_get(tree, "error");
    const json_t *places[] = {json_object_get(fault, "message"), fault,
                              json_object_get(tree, "detail"), json_object_get(tree, "message")};
    const char *said = "";
    for (size_t i = 0; i < G_N_ELEMENTS(places) && !*said; i++)
        said = json_is_string(places[i]) ? json_string_value(places[i]) : "";
    g_autofree char *clean = without_key(server, said);
    for (char *letter = clean; *letter; letter++)
        *letter = g_ascii_iscntrl(*letter) ? ' ' : *letter;
    return g_utf8_make_valid(clean, (gssize)MIN(strlen(clean), MAX_QUOTED));
}

static bool check_status(const struct server *server, const char *url,
                         const struct http_reply *reply, GError **error)
{
    long status = reply->status;
    if (status / 100 == 2)
        return true;
    if (status / 100 == 3)
        return error_input(error,
                           "%s redirects elsewhere (%ld), and only the address that you "
                           "name is sent anything",
                           url, status);
    /* Some servers quote a part of a key that they refuse. */
    if (status == 401 || status == 403)
        return error_input(error, "%s answered %ld; %s GROUNDWORK_API_KEY", url, status,
                           server->options.key ? "check the key in" : "put its key in");
    g_autofree char *said = complaint(server, reply->body->str);
    return (status == 404 || status == 405 ? error_input : error_failed)(
        error, "%s answered %ld%s%s", url, status, *said ? ": " : "", said);
}

/* Returns false if the user asks to stop. */
static bool pause_for(const struct server *server, double seconds)
{
    gint64 end = g_get_monotonic_time() + (gint64)(fmin(seconds, MAX_PAUSE) * G_USEC_PER_SEC);
    while (!server->options.stops() && g_get_monotonic_time() < end)
        g_usleep(G_USEC_PER_SEC / 50);
    return !server->options.stops();
}

static json_t *call(const struct server *server, const char *path, const char *json,
                    struct completion *counts, GError **error)
{
    const struct server_options *options = &server->options;
    g_autofree char *url = g_strconcat(server->address, path, NULL);
    struct http_request request = {url,  options->proxy,   options->key,
                                   json, options->timeout, options->stops};
    for (int attempt = 0;; attempt++, counts->retries++) {
        g_autoptr(GString) body = g_string_new(NULL);
        g_autoptr(GError) fault = NULL;
        struct http_reply reply = {.body = body};
        bool whole = server->http->send(&request, &reply, &fault);
        if (whole && check_status(server, url, &reply, &fault)) {
            json_t *tree = json_loadb(body->str, body->len, JSON_ALLOW_NUL, NULL);
            if (!tree)
                error_failed(error, "%s: the reply is not JSON", url);
            return tree;
        }
        counts->timeouts += reply.timed_out;
        bool passing = !whole || reply.status == 408 || reply.status == 429 || reply.status >= 500;
        double pause = ldexp(FIRST_PAUSE, attempt) * g_random_double_range(0.75, 1.25);
        if (!passing || attempt == options->retries ||
            !pause_for(server, fmax(pause, reply.retry_after))) {
            g_propagate_error(error, g_steal_pointer(&fault));
            return NULL;
        }
    }
}

char *server_only_model(const struct server *server, GError **error)
{
    g_autoptr(json_t) reply = call(server, "/models", NULL, &(struct completion){0}, error);
    const json_t *models = json_object_get(reply, "data");
    const char *name = json_string_value(json_object_get(json_array_get(models, 0), "id"));
    if (name && json_array_size(models) == 1)
        return without_key(server, name);
    if (reply)
        error_input(error, "%s lists %zu models; choose one with --model", server->address,
                    json_array_size(models));
    return NULL;
}

bool server_complete(const struct server *server, const char *json, struct completion *completion,
                     GError **error)
{
    g_autoptr(json_t) reply = call(server, COMPLETIONS, json, completion, error);
    if (!reply)
        return false;
    const json_t *choice = json_array_get(json_object_get(reply, "choices"), 0);
    const json_t *message = json_object_get(choice, "message");
    if (!json_is_object(message))
        return error_failed(error, "%s: the reply is no chat completion", server->address);
    /* A model that refuses, or spends all its tokens on thought, has answered with no content. */
    const char *content = json_string_value(json_object_get(message, "content"));
    completion->text = without_key(server, content ? content : "");
    completion->cut =
        g_strcmp0(json_string_value(json_object_get(choice, "finish_reason")), "length") == 0;
    return true;
}
