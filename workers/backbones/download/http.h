/* One request to exactly the address that is given, also in libgroundwork-download.so.
 *
 * What is sent may be private, so no redirect is followed and the environment's proxies are
 * ignored. Each thread keeps its connection open between requests.
 */
#ifndef WORKERS_BACKBONES_DOWNLOAD_HTTP_H
#define WORKERS_BACKBONES_DOWNLOAD_HTTP_H

#include "base/error.h"

enum { HTTP_MAX_REPLY = 8 << 20 };

struct http_request {
    const char *url;
    const char *proxy, *bearer; /* either may be NULL */
    const char *json;           /* to POST, or NULL to GET */
    double timeout;             /* seconds for the whole exchange */
    int (*stops)(void);         /* once it returns more than 1, the request is abandoned */
};

struct http_reply {
    long status;
    double retry_after; /* seconds, or 0 if the server names none */
    bool timed_out;
    GString *body; /* the caller's, which is appended to */
};

struct http {
    /* Fails only when there is no whole reply. Thread-safe. */
    bool (*send)(const struct http_request *request, struct http_reply *reply, GError **error);
};

/* The module exports a table under this name. */
#define HTTP_CLIENT "http_client"

#endif
