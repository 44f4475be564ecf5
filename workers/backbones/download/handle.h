/* The use of libcurl that downloads and plain requests share. Only the module includes this. */
#ifndef WORKERS_BACKBONES_DOWNLOAD_HANDLE_H
#define WORKERS_BACKBONES_DOWNLOAD_HANDLE_H

#include <curl/curl.h>

#include "base/error.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CURL, curl_easy_cleanup)

/* Points the handle at `url`, with `patience` seconds to connect. */
void handle_prepare(CURL *curl, const char *url, long patience);

/* Sets *error unless the result is CURLE_OK. */
CURLcode handle_perform(CURL *curl, const char *url, GError **error);

#endif
