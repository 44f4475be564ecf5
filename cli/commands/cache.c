/* groundwork cache: lists and removes decoded images and features. */
#include <stdio.h>

#include "cli/command.h"
#include "cli/options.h"
#include "workers/data/cache/cache_folder.h"
#include "workers/data/cache/records.h"

enum { DAY_SECONDS = 24 * 60 * 60 };

static gboolean clear;
static char *days_text;

static const GOptionEntry options[] = {
    {"clear", 0, 0, G_OPTION_ARG_NONE, &clear,
     "Remove what is listed, but for what a running job is using", NULL},
    {"older-than", 0, 0, G_OPTION_ARG_STRING, &days_text, "Only what has been unused for so long",
     "DAYS"},
    {0},
};

static void print_item(const struct cache_item *item, const char *remark)
{
    g_autofree char *size = g_format_size(item->bytes);
    g_autoptr(GDateTime) used = g_date_time_new_from_unix_local(item->used);
    g_autofree char *day = used ? g_date_time_format(used, "%F") : g_strdup("?");
    printf("%-10s %9s  %.8s  %s%s\n", day, size, item->stem, item->holds, remark);
}

/* A run's --cache keeps these files in a folder of its own. */
static char *choose_folder(const char *given)
{
    if (!given)
        return records_user_folder();
    g_autofree char *pixels = g_build_filename(given, "pixels", NULL);
    return g_strdup(g_file_test(pixels, G_FILE_TEST_IS_DIR) ? pixels : given);
}

static bool run(char **operands, GError **error)
{
    double days = 0;
    if (!option_real("older-than", days_text, 0, 1e5, &days, error))
        return false;
    if (*operands && !g_file_test(*operands, G_FILE_TEST_IS_DIR))
        return error_input(error, "%s: not a folder", *operands);
    g_autofree char *folder = choose_folder(*operands);
    g_autoptr(GPtrArray) items = cache_folder_list(folder, error);
    if (!items)
        return false;
    double newest = (double)g_get_real_time() / G_USEC_PER_SEC - days * DAY_SECONDS;
    guint64 bytes = 0, shown = 0;
    for (guint i = 0; i < items->len; i++) {
        const struct cache_item *item = items->pdata[i];
        if (days > 0 && (double)item->used > newest)
            continue;
        if (clear && !item->in_use && !cache_item_remove(item, error))
            return false;
        if (shown++ == 0)
            printf("%-10s %9s  %-8s  %s\n", "last used", "size", "data set", "holds");
        print_item(item, !item->in_use ? "" : clear ? " (in use, so kept)" : " (in use)");
        bytes += clear && item->in_use ? 0 : item->bytes;
    }
    g_autofree char *total = g_format_size(bytes);
    printf(clear ? "Removed %s from %s\n" : "%s in %s\n", total, folder);
    return true;
}

const struct command command_cache = {
    .name = "cache",
    .operands = "[DIR]",
    .summary = "List or clear the decoded images and features, which are remade when needed",
    .examples = "  groundwork cache\n"
                "  groundwork cache --clear --older-than 30\n"
                "  groundwork cache /scratch/cache --clear\n",
    .max_operands = 1,
    .options = options,
    .run = run,
};
