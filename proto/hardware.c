#include "proto/hardware.h"

#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/cores.h"
#include "base/tree.h"

static json_t *processor_name(const char *fallback)
{
    char line[256], name[256] = "";
    FILE *file = fopen("/proc/cpuinfo", "re");
    while (file && !*name && fgets(line, sizeof line, file))
        sscanf(line, "model name : %255[^\n]", name);
    if (file)
        fclose(file);
    return tree_string(*name ? name : fallback);
}

json_t *hardware_describe(void)
{
    struct utsname system;
    uname(&system);
    json_int_t memory = (json_int_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    return json_pack("{so ss++ so si sI}", "host", tree_string(g_get_host_name()), "system",
                     system.sysname, " ", system.release, "processor",
                     processor_name(system.machine), "cores", cores_available(), "memory_mib",
                     memory >> 20);
}
