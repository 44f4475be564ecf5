#include "workers/backbones/download/download.h"

#include <errno.h>
#include <unistd.h>

#include "base/progress.h"
#include "workers/backbones/download/handle.h"

enum { MAX_REDIRECTS = 8 };

static CURL *request(const char *url, long patience)
{
    CURL *curl = curl_easy_init();
    handle_prepare(curl, url, patience);
    curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(curl, CURLOPT_MAXREDIRS, (long)MAX_REDIRECTS);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, patience);
    return curl;
}

/* The header in the first answer that has it, or NULL. It lasts until the next call. */
static const char *earliest_header(CURL *curl, const char *name)
{
    struct curl_header *header;
    for (int answer = 0; answer <= MAX_REDIRECTS; answer++)
        if (curl_easy_header(curl, name, 0, CURLH_HEADER, answer, &header) == CURLHE_OK)
            return header->value;
    return NULL;
}

/* The hub describes a large file in X-Linked-* headers, and redirects to a store whose own ETag
 * means something else. */
static const char *file_header(CURL *curl, const char *linked, const char *plain)
{
    struct curl_header *header;
    const char *value = earliest_header(curl, linked);
    if (!value && curl_easy_header(curl, plain, 0, CURLH_HEADER, -1, &header) == CURLHE_OK)
        return header->value;
    return value ? value : "";
}

static bool ask(const char *url, long patience, struct statement *statement, GError **error)
{
    g_autoptr(CURL) curl = request(url, patience);
    curl_easy_setopt(curl, CURLOPT_NOBODY, 1L);
    if (handle_perform(curl, url, error) != CURLE_OK)
        return false;
    *statement = (struct statement){0};
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &statement->status);
    const char *size = earliest_header(curl, "X-Linked-Size");
    if (size)
        statement->status = 200; /* whether or not the store's address serves HEAD requests */
    statement->size =
        g_ascii_strtoll(file_header(curl, "X-Linked-Size", "Content-Length"), NULL, 10);
    const char *tag = file_header(curl, "X-Linked-ETag", "ETag");
    g_strlcpy(statement->digest, g_str_has_prefix(tag, "W/") ? tag + 2 : tag,
              sizeof statement->digest);
    g_strstrip(g_strdelimit(statement->digest, "\"", ' '));
    const char *commit = earliest_header(curl, "X-Repo-Commit");
    g_strlcpy(statement->commit, commit ? commit : "", sizeof statement->commit);
    return true;
}

struct sink {
    int descriptor;
    int64_t size, received;
    struct progress progress;
    int failure; /* an errno */
};

static size_t store(char *bytes, size_t unit, size_t count, void *context)
{
    struct sink *sink = context;
    count *= unit;
    if ((sink->received += (int64_t)count) > sink->size)
        return 0;
    for (size_t done = 0; done < count;) {
        ssize_t written = TEMP_FAILURE_RETRY(write(sink->descriptor, bytes + done, count - done));
        if (written < 0) {
            sink->failure = errno;
            return 0;
        }
        done += written;
    }
    progress_update(&sink->progress, (double)sink->received / (double)sink->size, NULL);
    return count;
}

static bool fetch(const char *url, long patience, int64_t size, int descriptor, GError **error)
{
    struct sink sink = {descriptor, size, .progress = progress_start("downloading")};
    g_autoptr(CURL) curl = request(url, patience);
    curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, store);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &sink);
    g_autoptr(GError) cause = NULL;
    bool whole = handle_perform(curl, url, &cause) == CURLE_OK;
    progress_clear(&sink.progress);
    if (sink.failure)
        return error_failed(error, "cannot store %s: %s", url, g_strerror(sink.failure));
    if (sink.received > size || (whole && sink.received < size))
        return error_failed(
            error, "%s: the download is not of the stated %" G_GINT64_FORMAT " bytes", url, size);
    return whole || error_failed(error, "%s", cause->message);
}

__attribute__((visibility("default"))) const struct downloader backbone_downloader = {ask, fetch};
