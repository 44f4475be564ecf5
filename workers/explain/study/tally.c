/* Joins tables of ratings to the key, and averages them by method. */
#include "workers/explain/study/tally.h"

#include <math.h>
#include <string.h>

#include "base/moments.h"
#include "base/words.h"
#include "workers/data/tabular.h"

struct entry {
    enum chain_method method;
    char truth, rating; /* letters; the rating is 0 until one is read */
    const char *source; /* the file that gave the rating */
};

enum { PAGE, ITEM, RATING, METHOD = RATING, TRUTH, COLUMNS };

/* Visits each row of a table with the cells of the named columns. */
typedef bool row_reader(GHashTable *pages, const char *const *cells, const char *path,
                        GError **error);

static bool read_table(const char *path, const char *const *names, row_reader *read,
                       GHashTable *pages, GError **error)
{
    g_autoptr(Tabular) table = tabular_read(path, NULL, error);
    int columns[COLUMNS];
    for (int i = 0; table && names[i]; i++)
        if ((columns[i] = tabular_need(table, names[i], error)) < 0)
            return false;
    for (size_t row = 0; table && row < tabular_rows(table); row++) {
        const char *cells[COLUMNS] = {"", "", "", ""};
        for (int i = 0; names[i]; i++)
            cells[i] = tabular_cell(table, row, columns[i]);
        if (!read(pages, cells, path, error))
            return tabular_blame(table, row, -1, error);
    }
    return table;
}

/* The cell as a capital letter from `allowed`, or 0. */
static char letter_of(const char *cell, const char *allowed)
{
    char letter = g_ascii_toupper(*cell);
    return letter && !cell[1] && strchr(allowed, letter) ? letter : '\0';
}

static struct entry *find_entry(GHashTable *pages, const char *const *cells, GError **error)
{
    g_autofree char *name = g_ascii_strdown(cells[PAGE], -1);
    GHashTable *items = g_hash_table_lookup(pages, name);
    struct entry *entry = items ? g_hash_table_lookup(items, cells[ITEM]) : NULL;
    if (!items)
        error_input(error, "the key has no page '%s'; is this file from another study?", name);
    else if (!entry)
        error_input(error, "page %s has no item '%s'", name, cells[ITEM]);
    return entry;
}

static bool read_key_row(GHashTable *pages, const char *const *cells,
                         const char *path G_GNUC_UNUSED, GError **error)
{
    int method = words_find(chain_method_names, cells[METHOD]);
    if (method < 0)
        return error_unknown(error, "method", cells[METHOD], chain_method_names);
    struct entry entry = {method, letter_of(cells[TRUTH], "AE"), 0, NULL};
    if (!entry.truth)
        return error_input(error, "the truth must be A or E, not '%s'", cells[TRUTH]);
    g_autofree char *name = g_ascii_strdown(cells[PAGE], -1);
    if (!g_hash_table_contains(pages, name))
        g_hash_table_insert(pages, g_strdup(name),
                            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free));
    return g_hash_table_insert(g_hash_table_lookup(pages, name), g_strdup(cells[ITEM]),
                               g_memdup2(&entry, sizeof entry)) ||
           error_input(error, "item %s of page %s comes twice", cells[ITEM], name);
}

static bool read_rating(GHashTable *pages, const char *const *cells, const char *path,
                        GError **error)
{
    struct entry *entry = find_entry(pages, cells, error);
    if (!entry || !*cells[RATING])
        return entry;
    char rating = letter_of(cells[RATING], "ABCDE");
    if (!rating)
        return error_input(error, "a rating is a letter from A to E, not '%s'", cells[RATING]);
    if (entry->rating && entry->rating != rating)
        return error_input(error,
                           "item %s is rated %c here but %c in %s; give only a rater's last file, "
                           "and each rater a page of their own",
                           cells[ITEM], rating, entry->rating, entry->source);
    entry->rating = rating;
    entry->source = path;
    return true;
}

static double standard_error(struct moments moments)
{
    return moments_sample_deviation(moments) / sqrt(moments.count);
}

static gboolean is_rated(void *item G_GNUC_UNUSED, void *entry, void *context G_GNUC_UNUSED)
{
    return ((const struct entry *)entry)->rating != 0;
}

static struct method_tally tally_method(const GPtrArray *returned, enum chain_method method)
{
    struct moments ratings = {0}, raters = {0};
    int unrated = 0;
    for (guint page = 0; page < returned->len; page++) {
        struct moments own = {0};
        g_autoptr(GList) entries = g_hash_table_get_values(returned->pdata[page]);
        for (const GList *link = entries; link; link = link->next) {
            const struct entry *entry = link->data;
            unrated += entry->method == method && !entry->rating;
            if (entry->method != method || !entry->rating)
                continue;
            int score = entry->truth == 'E' ? entry->rating - 'C' : 'C' - entry->rating;
            moments_add(&own, score);
            moments_add(&ratings, score);
        }
        if (own.count > 0)
            moments_add(&raters, own.mean);
    }
    return (struct method_tally){(int)raters.count,
                                 (int)ratings.count,
                                 unrated,
                                 ratings.count > 0 ? ratings.mean : NAN,
                                 standard_error(raters),
                                 standard_error(ratings)};
}

bool study_tally_read(const char *key, char *const *ratings, struct study_tally *tally,
                      GError **error)
{
    g_autoptr(GHashTable) pages =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref);
    if (!read_table(key, (const char *[]){"page", "item", "method", "truth", NULL}, read_key_row,
                    pages, error))
        return false;
    for (char *const *path = ratings; *path; path++)
        if (!read_table(*path, (const char *[]){"page", "item", "rating", NULL}, read_rating, pages,
                        error))
            return false;
    g_autoptr(GPtrArray) returned = g_ptr_array_new();
    g_autoptr(GList) all = g_hash_table_get_values(pages);
    for (const GList *link = all; link; link = link->next)
        if (g_hash_table_find(link->data, is_rated, NULL))
            g_ptr_array_add(returned, link->data);
    tally->pages = (int)g_hash_table_size(pages);
    tally->returned = (int)returned->len;
    for (int method = 0; method < CHAIN_METHODS; method++)
        tally->methods[method] = tally_method(returned, method);
    return returned->len > 0 || error_input(error, "%s: no item is rated", ratings[0]);
}
