#include "coordinator/shipped.h"

#include "base/words.h"

static const struct {
    const char *name;
    const unsigned char *text;
} jobs[] = {
#include "shipped.inc"
    {NULL, NULL},
};

const char *const *shipped_names(void)
{
    static const char *names[G_N_ELEMENTS(jobs)];
    for (size_t i = 0; jobs[i].name; i++)
        names[i] = jobs[i].name;
    return names;
}

const char *shipped_job(const char *name, GError **error)
{
    int index = words_find(shipped_names(), name);
    if (index >= 0)
        return (const char *)jobs[index].text;
    error_unknown(error, "shipped job", name, shipped_names());
    return NULL;
}
