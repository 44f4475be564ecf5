#include "base/cores.h"

#include <omp.h>

int cores_available(void)
{
    return omp_get_num_procs();
}
