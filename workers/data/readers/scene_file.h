/* CLEVR's scene files, streamed one scene at a time, since the largest has 160 MB. */
#ifndef WORKERS_DATA_READERS_SCENE_FILE_H
#define WORKERS_DATA_READERS_SCENE_FILE_H

#include "workers/data/clevr.h"

struct scene_record {
    const char *image; /* a file's name, without folders */
    bool annotated;    /* whether it has a list of objects, even an empty one */
    int class;         /* CLEVR-Hans's class_id, or -1 */
    int count;
    struct clevr_object objects[FACTS_MAX_OBJECTS];
};

/* The record lapses on return. An error is given the file and the place. */
typedef bool scene_handler(void *context, const struct scene_record *record, GError **error);

enum { SCENE_FILE_MAX_CLASSES = 100 };

/* With `single`, the file is one scene and not a list of them. */
bool scene_file_read(const char *path, bool single, scene_handler *handler, void *context,
                     GError **error);

#endif
