/* A training run in progress: shared by train.c, which advances it, and checkpoint.c. */
#ifndef WORKERS_PERCEPTION_TRAINER_H
#define WORKERS_PERCEPTION_TRAINER_H

#include "workers/backbones/features.h"
#include "workers/data/cache/pixels.h"
#include "workers/perception/feed.h"
#include "workers/perception/train.h"

struct trainer {
    const struct train_request *request;
    struct hash identity; /* of everything that decides the result */
    struct facts *labels;
    bool *has_objects;     /* see struct feed */
    struct pixels *pixels; /* one of these two holds the images */
    struct features *features;
    struct model *model;
    struct feed *feed;
    struct nn_engine *engine;

    int64_t step;
    double share;    /* of the run that is done */
    json_t *losses;  /* see loss_curve.h */
    size_t withheld; /* labelled images still kept back for calibration */
};

/* Writes all that is needed to go on, unless the weights are not finite, which is an error. */
bool checkpoint_save(const struct trainer *trainer, GError **error);

/* Restores a trainer that was set up for the same request. */
bool checkpoint_load(struct trainer *trainer, GError **error);

/* Reads a block from the engine, and fails if training has diverged. */
bool trainer_read(const struct trainer *trainer, enum nn_block block, float *values,
                  GError **error);

#endif
