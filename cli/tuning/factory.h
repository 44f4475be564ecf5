/* Runs LLaMA-Factory in a tuning folder: first its training, then a server for each checkpoint.
 *
 * Stops must be caught while it works (proto/process.h).
 */
#ifndef CLI_FACTORY_H
#define CLI_FACTORY_H

#include <sys/types.h>

#include "base/error.h"
#include "base/json.h"

#define FACTORY_PROGRAM "llamafactory-cli"

struct factory {
    char *program;
    json_t *settings;   /* lora.yaml, with every scalar as text */
    const char *output; /* the folder of checkpoints */
};

/* Makes `folder` the working directory, and fills a zeroed factory, which the caller clears even
 * after an error. */
bool factory_open(struct factory *factory, const char *folder, GError **error);
void factory_clear(struct factory *factory);

typedef struct factory Factory;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Factory, factory_clear)

/* Trains, going on from the last whole checkpoint, unless training has finished. */
bool factory_train(const struct factory *factory, GError **error);

/* The checkpoints' folders, earliest first. */
GPtrArray *factory_checkpoints(const struct factory *factory);

/* A server on loopback, whose key keeps the host's other users out. */
struct factory_server {
    pid_t process;
    char *address, *key;
};

/* Fills a zeroed server once it listens. The caller ends it, even after an error. */
bool factory_serve(const struct factory *factory, const char *adapter,
                   struct factory_server *server, GError **error);
void factory_server_end(struct factory_server *server);

typedef struct factory_server FactoryServer;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FactoryServer, factory_server_end)

#endif
