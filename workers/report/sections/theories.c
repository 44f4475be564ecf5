#include "workers/report/sections/theories.h"

#include "logic/proviso.h"

static int by_size(const void *left, const void *right)
{
    return (int)(*(GPtrArray *const *)right)->len - (int)(*(GPtrArray *const *)left)->len;
}

GPtrArray *theories_gather(const GPtrArray *records)
{
    GPtrArray *theories = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_text = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < records->len; i++) {
        const char *text = ((const struct record *)records->pdata[i])->outcome->summary;
        if (!text)
            continue;
        g_autofree char *gist = proviso_gist(text);
        GPtrArray *theory = g_hash_table_lookup(by_text, gist);
        if (!theory) {
            g_ptr_array_add(theories, theory = g_ptr_array_new());
            g_hash_table_insert(by_text, g_steal_pointer(&gist), theory);
        }
        g_ptr_array_add(theory, records->pdata[i]);
    }
    g_ptr_array_sort(theories, by_size);
    return theories;
}

char *theory_text(const GPtrArray *theory)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_sized_new(theory->len);
    for (guint i = 0; i < theory->len; i++)
        g_ptr_array_add(texts, (char *)((const struct record *)theory->pdata[i])->outcome->summary);
    return proviso_join(texts);
}

char *theory_abridge(const char *text, glong most)
{
    if (g_utf8_strlen(text, -1) <= most)
        return g_strdup(text);
    g_autofree char *start = g_utf8_substring(text, 0, most);
    return g_strconcat(start, "… (the rest is in the run's rules folder)", NULL);
}
