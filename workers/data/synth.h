/* Writes rendered scenes as a folder in CLEVR's official layout. */
#ifndef WORKERS_DATA_SYNTH_H
#define WORKERS_DATA_SYNTH_H

#include "workers/data/dataset.h"

struct synth_request {
    const char *folder;             /* which must be new or empty */
    size_t counts[DATASET_VAL + 1]; /* for each part */
    uint64_t seed;                  /* the scenes are those of "rendered:COUNT:SEED" */
    int threads;
};

/* The training scene file appears last, so a folder left unfinished is never taken for whole. */
bool synth_write(const struct synth_request *request, GError **error);

#endif
