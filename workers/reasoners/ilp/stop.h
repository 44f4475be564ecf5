/* When to give up: at a deadline, or when a signal handler says so. */
#ifndef ILP_STOP_H
#define ILP_STOP_H

#include <glib.h>
#include <stdatomic.h>
#include <stdbool.h>

struct stop {
    int64_t deadline; /* on the clock of g_get_monotonic_time */
    atomic_bool interrupted;
};

static inline bool stop_due(const struct stop *stop)
{
    return stop->interrupted || g_get_monotonic_time() >= stop->deadline;
}

#endif
