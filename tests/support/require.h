/* For programs of the test tree that cannot go on after a failure. */
#ifndef TESTS_SUPPORT_REQUIRE_H
#define TESTS_SUPPORT_REQUIRE_H

#include <stdlib.h>

#include "base/error.h"

/* Unless `succeeded`, prints *error and exits with its status. */
static inline void require(bool succeeded, GError **error)
{
    if (succeeded)
        return;
    g_assert(*error);
    g_printerr("%s\n", (*error)->message);
    exit(error_status(*error));
}

#endif
