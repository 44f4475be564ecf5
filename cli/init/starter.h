/* The text of a first job file for a data set, with comments that say what to change. */
#ifndef CLI_INIT_STARTER_H
#define CLI_INIT_STARTER_H

#include "workers/data/splits/study.h"

struct starter {
    const struct study *study;
    const char *data; /* the path, as the job file is to give it */
    json_t *rules;    /* from names to rules */
    const char *architecture;
    bool pretrained; /* whether that has a backbone */
    bool true_facts; /* whether enough images have their concepts filled in to reason from those */
};

/* Returns YAML for the caller to free. */
char *starter_text(const struct starter *starter);

#endif
