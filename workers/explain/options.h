/* What an experiment is asked to do: the settings of `groundwork explain` and of a job's `explain:`
 * section. */
#ifndef WORKERS_EXPLAIN_OPTIONS_H
#define WORKERS_EXPLAIN_OPTIONS_H

#include "base/settings.h"
#include "workers/nn/device.h"

/* Raised whenever a change alters what an experiment computes. */
enum { EXPLAIN_VERSION = 2 };

struct explain_options {
    const char *vision, *perception, *labelling, *positive;
    double corrupt, certainty;
    int statements, conjunctions;
    enum { EXPLAIN_FOR_F1, EXPLAIN_FOR_ACCURACY } aim;
    bool refit;
};

extern const struct setting explain_settings[];

struct explain_request {
    const char *data;
    const char *target, *concepts; /* as in a study: "auto" and "all" by default */
    int data_seed;                 /* divides data that has no parts of its own */
    int seed;
    struct explain_options options;

    /* These change no result, but for the device's rounding. */
    enum nn_device device;
    int threads;
    const char *cache; /* of features; NULL for the user's */
};

#endif
