/* The options and the error text of every request. */
#include "workers/backbones/download/handle.h"

void handle_prepare(CURL *curl, const char *url, long patience)
{
    bool secure = !g_str_has_prefix(url, "http:");
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, secure ? "https" : "http,https");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "groundwork/" GROUNDWORK_VERSION);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, patience);
    if (g_getenv("SSL_CERT_FILE"))
        curl_easy_setopt(curl, CURLOPT_CAINFO, g_getenv("SSL_CERT_FILE"));
}

CURLcode handle_perform(CURL *curl, const char *url, GError **error)
{
    char cause[CURL_ERROR_SIZE] = "";
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, cause);
    CURLcode code = curl_easy_perform(curl);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, NULL);
    if (code != CURLE_OK)
        error_failed(error, "%s: %s", url, *cause ? cause : curl_easy_strerror(code));
    return code;
}
