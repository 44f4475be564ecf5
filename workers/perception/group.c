/* Alone in its file, so that linking workers/perception/mpi/ replaces it. */
#include "workers/perception/group.h"

const struct group *group_current(void)
{
    return NULL;
}
