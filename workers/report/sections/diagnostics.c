#include "workers/report/sections/diagnostics.h"

json_t *diagnostics_read(const struct record *record)
{
    g_autofree char *folder = outcome_path(record->outcome, ".");
    return record->outcome->state == OUTCOME_DONE ? tree_read(folder, "diagnostics.json", NULL)
                                                  : NULL;
}

json_t *diagnostics_read_first(const GPtrArray *seeds, const struct record **found)
{
    json_t *diagnostics = NULL;
    for (guint i = 0; !diagnostics && i < seeds->len; i++)
        diagnostics = diagnostics_read(*found = seeds->pdata[i]);
    return diagnostics;
}

GPtrArray *diagnostics_names(const json_t *array)
{
    GPtrArray *names = g_ptr_array_new();
    size_t index;
    json_t *name;
    json_array_foreach (array, index, name)
        g_ptr_array_add(names, json_is_string(name) ? (void *)json_string_value(name) : "");
    return names;
}

char *diagnostics_describe(const json_t *object)
{
    GString *text = g_string_new(NULL);
    size_t index;
    json_t *fact;
    json_array_foreach (json_object_get(object, "facts"), index, fact)
        g_string_append_printf(
            text, "%s%s", index ? " " : "",
            tree_text(fact, json_object_get(fact, "predicted") ? "predicted" : "true"));
    return g_string_free(text, FALSE);
}
