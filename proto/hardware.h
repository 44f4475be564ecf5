/* What a host is, for the record that a run keeps. */
#ifndef PROTO_HARDWARE_H
#define PROTO_HARDWARE_H

#include "base/json.h"

/* Returns a new object with `host`, `system`, `processor`, `cores` and `memory_mib`. */
json_t *hardware_describe(void);

#endif
