/* The inside of a data set, for the readers that fill one. A new layout is a file in this folder
 * and a line in the table in dataset.c. */
#ifndef WORKERS_DATA_READERS_READER_H
#define WORKERS_DATA_READERS_READER_H

#include "workers/data/dataset.h"

struct dataset_entry {
    const char *file; /* in the data set's `names`; NULL if the image is not a file */
    uint64_t key;     /* the reader's own */
    uint64_t digest;  /* left to dataset_open, unless the reader draws its images */
    enum dataset_part part;
    bool annotated;
};

struct dataset {
    const struct reader *reader;
    char *path;
    struct facts *truth;
    GArray *entries; /* of struct dataset_entry: one for each scene of `truth` */
    GStringChunk *names;
    GPtrArray *notes; /* NULL-terminated strings, owned */
    struct image_size size;
    uint64_t seed; /* the reader's own */
    struct hash hash;
    struct hash family; /* equal for data sets of which one is the start of the other */
};

struct reader {
    const char *layout;   /* its name */
    const char *expected; /* what it looks for, shown when no reader recognises a path */
    bool (*recognises)(const char *path);
    /* Sets `truth`, `entries` and, if there are images, `size`. */
    bool (*load)(struct dataset *dataset, GError **error);
    /* Draws an image; NULL if images are files. */
    void (*draw)(const struct dataset *dataset, size_t image, struct image_size size, uint8_t *rgb);
};

extern const struct reader reader_clevr, reader_rendered;

struct dataset *dataset_create(const struct reader *reader, const char *path);

/* Hashes a filled data set whose digests are set. */
void dataset_seal(struct dataset *dataset);

static inline struct dataset_entry *dataset_entry(const struct dataset *dataset, size_t image)
{
    g_assert(image < dataset->entries->len);
    return &g_array_index(dataset->entries, struct dataset_entry, image);
}

#endif
