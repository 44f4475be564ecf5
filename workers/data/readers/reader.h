/* The inside of a data set, for the readers that fill one. A new layout is a file in this folder
 * and a line in the table in open.c. */
#ifndef WORKERS_DATA_READERS_READER_H
#define WORKERS_DATA_READERS_READER_H

#include "workers/data/dataset.h"
#include "workers/data/readers/description.h"

struct dataset_entry {
    const char *file; /* NULL if the image is not a file */
    uint64_t key;     /* the reader's own */
    uint64_t group;   /* equal for images that must stay together; 0 for none */
    uint64_t pixels;  /* a digest of the image, which dataset_open makes for a file */
    uint64_t digest;  /* of image and annotation, which dataset_open makes if it is 0 */
    enum dataset_part part;
    bool has_objects; /* whether its objects are annotated */
    const char *name; /* the publisher's identifier, or NULL */
};

struct dataset {
    const struct reader *reader;
    const char *layout; /* the reader's, unless it sets another */
    char *path;
    json_t *description; /* while loading */
    json_t *met; /* while loading: as keys, the names that dataset_ignores was asked about */
    struct facts *truth;
    GArray *entries; /* of struct dataset_entry: one for each scene of `truth` */
    GStringChunk *names;
    GPtrArray *notes; /* NULL-terminated strings, owned */
    struct image_size size;
    const char *grouping;     /* what its groups are called, or NULL */
    const char *lost_groups;  /* if it has groups but they are not known, what to do about it */
    const char *usual_target; /* see dataset_usual_target */
    size_t usual_pool;        /* see dataset_usual_pool */
    GBytes *store;            /* the reader's own, shared with selections */
    struct hash hash;
    struct hash family; /* equal for data sets whose images are equal as far as both go */
};

struct reader {
    const char *layout;   /* its name */
    const char *expected; /* what it looks for, shown when no reader recognises a path */
    bool (*recognises)(const char *path);
    /* Sets `truth` and adds the entries. */
    bool (*load)(struct dataset *dataset, GError **error);
    /* For images that are not files, whose `size` and `pixels` the reader sets. Thread-safe. */
    bool (*read)(const struct dataset *dataset, size_t image, struct image_size size, uint8_t *rgb,
                 GError **error);
};

extern const struct reader reader_rendered, reader_clevr, reader_clevr_hans, reader_clevrtex,
    reader_dsprites, reader_shapes3d, reader_ham10000, reader_derm7pt, reader_skincon, reader_coco,
    reader_table, reader_class_folders;

struct dataset *dataset_create(const struct reader *reader, const char *path);

/* Appends an entry, copying its texts. The first file gives the data set its size. */
bool dataset_add(struct dataset *dataset, struct dataset_entry entry, GError **error);

void dataset_note(struct dataset *dataset, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Whether the description says to leave out a column or concept. */
bool dataset_ignores(struct dataset *dataset, const char *name);

/* Hashes a filled data set whose digests are set. */
void dataset_seal(struct dataset *dataset);

static inline struct dataset_entry *dataset_entry(const struct dataset *dataset, size_t image)
{
    g_assert(image < dataset->entries->len);
    return &g_array_index(dataset->entries, struct dataset_entry, image);
}

/* The part that a word such as "training" or "valid" names, or -1. */
int reader_part_named(const char *word);

/* The path itself if it is a folder, or else the folder that it is in, for the caller to free. */
char *reader_folder(const char *path);

/* Returns the files that pass the filter, in name order: `path` itself, or those in it and up to
 * `depth` folders below. Hidden ones are skipped. */
typedef bool reader_filter(const char *path);
GPtrArray *reader_files(const char *path, int depth, reader_filter *filter);

/* Whether one of the texts occurs near the start of a file. */
bool reader_starts_with_any(const char *path, const char *const *texts);

/* Reads a whole JSON file of at most READER_MAX_JSON_BYTES. */
enum { READER_MAX_JSON_BYTES = 1 << 28 };
json_t *reader_json(const char *path, GError **error);

#endif
