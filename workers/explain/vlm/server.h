/* A server that speaks OpenAI's chat completions, with time-outs and retries.
 *
 * The key is sent in a header and kept out of every text that this module returns.
 */
#ifndef WORKERS_EXPLAIN_VLM_SERVER_H
#define WORKERS_EXPLAIN_VLM_SERVER_H

#include "base/error.h"
#include "base/json.h"

enum { SERVER_TIMEOUT = 300, SERVER_RETRIES = 4 };

/* The texts must outlive the server. */
struct server_options {
    const char *address;
    const char *key, *proxy; /* either may be NULL */
    double timeout;          /* seconds an attempt */
    int retries;
    int (*stops)(
        void); /* how often the user has asked to stop: once ends retries, twice requests */
};

struct server;

struct server *server_open(const struct server_options *options, GError **error);
void server_close(struct server *server); /* accepts NULL */

typedef struct server Server;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Server, server_close)

/* The address in its usual form, such as http://localhost:8080/v1. */
const char *server_address(const struct server *server);

/* The name of the server's model, for the caller to free. Fails if it has several. */
char *server_only_model(const struct server *server, GError **error);

struct completion {
    char *text;            /* the caller's to free */
    bool cut;              /* by the limit on tokens */
    int timeouts, retries; /* added to, whatever the outcome */
};

/* Thread-safe. An error is ERROR_INPUT when no other request can fare better: a wrong key, model or
 * address. */
bool server_complete(const struct server *server, const char *json, struct completion *completion,
                     GError **error);

#endif
