/* A growing table of cases. */
#include "workers/explain/cases/cases.h"

#include <string.h>

struct cases *cases_create(const struct lexicon *lexicon)
{
    struct cases *cases = g_new0(struct cases, 1);
    cases->lexicon = lexicon_ref(lexicon);
    return cases;
}

void cases_destroy(struct cases *cases)
{
    if (!cases)
        return;
    for (size_t i = 0; i < cases->count; i++) {
        g_free(cases->entries[i].id);
        g_free(cases->entries[i].image);
    }
    g_free(cases->entries);
    g_free(cases->findings);
    lexicon_unref(cases->lexicon);
    g_free(cases);
}

int8_t *cases_add(struct cases *cases, const char *id, const char *image, enum dataset_part split,
                  int label)
{
    size_t width = (size_t)cases->lexicon->count;
    if (cases->count == cases->room) {
        cases->room = MAX(64, 2 * cases->room);
        cases->entries = g_renew(struct case_entry, cases->entries, cases->room);
        cases->findings = g_realloc_n(cases->findings, cases->room, width);
    }
    cases->entries[cases->count] =
        (struct case_entry){g_strdup(id), g_strdup(image), split, label, false};
    return memset(cases_findings(cases, cases->count++), FINDING_ABSENT, width);
}

GArray *cases_labelled(const struct cases *cases, enum dataset_part split)
{
    GArray *numbers = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t i = 0; i < cases->count; i++)
        if (cases->entries[i].split == split && cases->entries[i].label >= 0)
            g_array_append_val(numbers, i);
    return numbers;
}

GArray *cases_annotated(const struct cases *cases, enum dataset_part split)
{
    GArray *which = cases_labelled(cases, split);
    uint32_t *list = (uint32_t *)(void *)which->data;
    unsigned kept = 0;
    for (unsigned i = 0; i < which->len; i++)
        if (!cases->entries[list[i]].bare)
            list[kept++] = list[i];
    return g_array_set_size(which, kept);
}
