/* Writes a study's pages and its key. */
#include "workers/explain/study/kit.h"

#include <inttypes.h>
#include <string.h>

#include "base/file.h"
#include "base/hash.h"
#include "logic/text.h"
#include "workers/explain/study/page.h"

static void add_to_key(GString *key, const struct study_design *design,
                       const struct casebook *casebook, const char *page, const GArray *items)
{
    for (guint i = 0; i < items->len; i++) {
        struct study_item item = g_array_index(items, struct study_item, i);
        const struct case_entry *entry = &casebook->cases->entries[item.index];
        g_string_append_printf(key, "%s,%u,%s,%c,", page, i + 1, chain_method_names[item.method],
                               entry->label == design->target ? 'E' : 'A');
        text_append_cell(key, entry->id);
        g_string_append_c(key, ',');
        text_append_cell(key, casebook->cases->lexicon->classes[entry->label]);
        g_string_append_printf(key, ",%" PRIu64 "\n", design->seed);
    }
}

/* The name ends in a hash of what the page shows, so that ratings fit no other study's key. */
static char *make_page(const struct study_design *design, const struct casebook *casebook,
                       int rater, GString *key, GError **error)
{
    g_autoptr(GArray) items = study_design_draw(design, casebook, rater, error);
    if (!items)
        return NULL;
    g_autofree const struct chain **chains = g_new(const struct chain *, items->len);
    for (guint i = 0; i < items->len; i++) {
        struct study_item item = g_array_index(items, struct study_item, i);
        chains[i] = casebook_chain(casebook, item.index, CHAIN_TEACHING, item.method);
    }
    struct study_page page = {"", casebook->cases->lexicon, design->target, chains, items->len};
    g_autofree char *unnamed = study_page_html(&page);
    struct hash hash = hash_bytes(unnamed, strlen(unnamed));
    g_autofree char *name = g_strdup_printf("rater-%d-%.8s", rater, hash.text);
    page.name = name;
    add_to_key(key, design, casebook, name, items);
    return study_page_html(&page);
}

static bool write_pages(const GPtrArray *pages, const char *folder, GError **error)
{
    for (guint i = 0; i < pages->len; i++) {
        g_autofree char *path = g_strdup_printf("%s/" STUDY_PAGES "/rater-%u.html", folder, i + 1);
        if (!file_write_text(path, pages->pdata[i], error))
            return false;
    }
    return true;
}

bool study_kit_write(const struct study_design *design, const struct casebook *casebook,
                     const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, STUDY_KEY, NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return error_input(error,
                           "%s: a study is here already, and its ratings need this key; choose "
                           "another folder with --out",
                           path);
    g_autoptr(GString) key = g_string_new("page,item,method,truth,case,label,seed\n");
    g_autoptr(GPtrArray) pages = g_ptr_array_new_with_free_func(g_free);
    for (int rater = 1; rater <= design->raters; rater++) {
        char *page = make_page(design, casebook, rater, key, error);
        if (!page)
            return false;
        g_ptr_array_add(pages, page);
    }
    return write_pages(pages, folder, error) && file_write(path, key->str, key->len, error);
}
