#include "coordinator/shipped.h"

#include <string.h>

static const struct {
    const char *name;
    const unsigned char *text;
} jobs[] = {
#include "shipped.inc"
    {NULL, NULL},
};

const char *shipped_job(const char *name, GError **error)
{
    const char *names[G_N_ELEMENTS(jobs)] = {NULL};
    for (size_t i = 0; jobs[i].name; i++) {
        if (strcmp(jobs[i].name, name) == 0)
            return (const char *)jobs[i].text;
        names[i] = jobs[i].name;
    }
    error_unknown(error, "shipped job", name, names);
    return NULL;
}
