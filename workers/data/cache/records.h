/* A cache of one fixed-size record for each image of a data set, such as its pixels or features,
 * in a memory-mapped file that ranks and jobs share. */
#ifndef WORKERS_DATA_CACHE_RECORDS_H
#define WORKERS_DATA_CACHE_RECORDS_H

#include "workers/data/dataset.h"

struct record_kind {
    const char *name;  /* ends the file's name; must tell apart all that changes a record */
    const char *label; /* for the progress bar */
    size_t bytes;
    int batch; /* the most images for one call of `make` */
    /* Writes `count` records back to back. Called on several threads if records_open has them. */
    bool (*make)(void *context, const uint32_t *images, size_t count, void *records,
                 GError **error);
    void *context;
};

/* Maps the records, numbered as in the data set, first making whichever of the `count` listed
 * `images` are missing; only those may be read. `folder` NULL means records_user_folder. Several
 * processes may call this at once. */
const void *records_open(const struct dataset *dataset, const struct record_kind *kind,
                         const uint32_t *images, size_t count, const char *folder, int threads,
                         GError **error);

/* `count` is the number of images in the data set. Accepts NULL. */
void records_close(const void *records, size_t count, size_t bytes);

/* The user's cache folder, for the caller to free. */
char *records_user_folder(void);

#endif
