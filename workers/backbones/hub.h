/* Files of models on the Hugging Face hub, kept in the cache that its Python library uses. */
#ifndef WORKERS_BACKBONES_HUB_H
#define WORKERS_BACKBONES_HUB_H

#include "base/error.h"

/* Returns the path of a file of the model "owner/name", for the caller to free. A cached file is
 * used without asking the hub. Any other is announced, downloaded from the revision that the cache
 * already has (or else the latest) and checked. Several processes may call this at once. */
char *hub_file(const char *model, const char *file, GError **error);

#endif
