/* Requests that go to one named address, on a handle for each thread. */
#include "workers/backbones/download/http.h"

#include "workers/backbones/download/handle.h"

enum { CONNECT_SECONDS = 20 };

static GPrivate handles = G_PRIVATE_INIT(curl_easy_cleanup);

static size_t collect(char *bytes, size_t unit, size_t count, void *context)
{
    GString *body = context;
    count *= unit;
    if (body->len + count > HTTP_MAX_REPLY)
        return 0;
    g_string_append_len(body, bytes, (gssize)count);
    return count;
}

static int is_abandoned(void *context, curl_off_t to_get G_GNUC_UNUSED,
                        curl_off_t got G_GNUC_UNUSED, curl_off_t to_send G_GNUC_UNUSED,
                        curl_off_t sent G_GNUC_UNUSED)
{
    return ((const struct http_request *)context)->stops() > 1;
}

static void describe(CURL *curl, const struct http_request *request)
{
    handle_prepare(curl, request->url, CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_PROXY, request->proxy ? request->proxy : "");
    curl_easy_setopt(curl, CURLOPT_NOPROXY, "");
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)(request->timeout * 1000));
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, is_abandoned);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, request);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    if (request->json)
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request->json);
    if (request->bearer) {
        curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
        curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, request->bearer);
    }
}

static bool exchange(const struct http_request *request, struct http_reply *reply, GError **error)
{
    if (!g_private_get(&handles))
        g_private_set(&handles, curl_easy_init());
    CURL *curl = g_private_get(&handles);
    describe(curl, request);
    /* Not every server answers "Expect: 100-continue", and libcurl would wait a second for it. */
    struct curl_slist *headers =
        curl_slist_append(curl_slist_append(NULL, "Content-Type: application/json"), "Expect:");
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, collect);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, reply->body);
    CURLcode code = handle_perform(curl, request->url, error);
    curl_off_t wait = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply->status);
    curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &wait);
    reply->retry_after = (double)wait;
    reply->timed_out = code == CURLE_OPERATION_TIMEDOUT;
    curl_easy_reset(curl);
    curl_slist_free_all(headers);
    if (code == CURLE_WRITE_ERROR)
        g_prefix_error(error, "the reply is over the limit of %d MiB: ", HTTP_MAX_REPLY >> 20);
    return code == CURLE_OK;
}

__attribute__((visibility("default"))) const struct http http_client = {exchange};
