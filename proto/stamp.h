/* The time as it stands in a run's logs, which workers write and `status` merges. */
#ifndef PROTO_STAMP_H
#define PROTO_STAMP_H

#include <glib.h>

enum { STAMP_LENGTH = 20 };

/* "2025-01-31T12:00:00Z" for seconds since 1970, for the caller to free. */
static inline char *stamp_of(double seconds)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc((gint64)CLAMP(seconds, 0, 1e11));
    return g_date_time_format(time, "%Y-%m-%dT%H:%M:%SZ");
}

#endif
