/* What lies in a folder of cached records (records.h) and unpacked blocks, and its removal.
 *
 * Only plain files with the names that we give count, so nothing else in the folder is at risk.
 */
#ifndef WORKERS_DATA_CACHE_CACHE_FOLDER_H
#define WORKERS_DATA_CACHE_CACHE_FOLDER_H

#include "base/error.h"

/* The files that are of use only together. */
struct cache_item {
    char *stem;  /* begins with a hash of the data set */
    char *holds; /* for people */
    GPtrArray *paths;
    guint64 bytes; /* on disk, which for these sparse files is less than their length */
    gint64 used;   /* seconds since 1970 */
    bool in_use;   /* by a process, as far as the file system's locks tell */
};

/* Returns the items, longest unused first, in an array that owns them. A missing folder has none.
 */
GPtrArray *cache_folder_list(const char *folder, GError **error);

/* A process that has the item open keeps its own copy, and one that comes later makes it anew. */
bool cache_item_remove(const struct cache_item *item, GError **error);

#endif
