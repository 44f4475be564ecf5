/* Arrays in a folder that a user names, where they replace an earlier export and nothing else. */
#ifndef WORKERS_PERCEPTION_DIAGNOSTICS_EXPORT_H
#define WORKERS_PERCEPTION_DIAGNOSTICS_EXPORT_H

#include "workers/perception/diagnostics/arrays.h"

/* Makes the folder. It is bad input if that holds arrays or an index that are not an export. */
bool export_prepare(const char *folder, GError **error);

/* Finishes the arrays, writes their index and removes what is left of an earlier export. */
bool export_finish(const char *folder, struct arrays *arrays, GError **error);

#endif
