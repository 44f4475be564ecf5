/* The helpers for JSON trees are in base/tree.h. */
#ifndef PROTO_TREE_H
#define PROTO_TREE_H

#include "base/tree.h"

#endif
