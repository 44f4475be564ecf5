#include "proto/zeromq/table.h"

#define ADDRESS(name) zmq_##name,

__attribute__((visibility("default")))
const struct zeromq groundwork_zeromq = {ZEROMQ_FUNCTIONS(ADDRESS)};
