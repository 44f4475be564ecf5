/* Progress on standard error: a bar with the time left on a terminal, else a line now and then. */
#ifndef BASE_PROGRESS_H
#define BASE_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

struct progress {
    const char *label; /* borrowed */
    int64_t started, shown;
    double first_share; /* what was already done at the first update; negative before it */
    bool terminal;
};

struct progress progress_start(const char *label);

/* `share` is from 0 to 1. Cheap enough to call after every item. `note` may be NULL. */
void progress_update(struct progress *progress, double share, const char *note);

/* Erases the bar, so that other output starts on a clean line. Updates may follow. */
void progress_clear(const struct progress *progress);

#endif
