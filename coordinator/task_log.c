#include "coordinator/task_log.h"

#include <stdio.h>
#include <string.h>

#include "base/tree.h"
#include "coordinator/journal.h"
#include "proto/message.h"
#include "proto/stamp.h"

/* A tagged line reads "2025-01-31T12:00:00Z ID text". */
enum { ID_LENGTH = 32 };

struct search {
    const char *id;
    GPtrArray *lines; /* each starts with its time */
};

static void note_failure(void *context, const struct journal_entry *record)
{
    struct search *search = context;
    g_autoptr(json_t) details =
        strcmp(record->task, search->id) == 0 ? json_loads(record->details, 0, NULL) : NULL;
    if (!json_object_get(details, "error"))
        return;
    double end = (tree_real(details, "start_ms") + tree_real(details, "ms")) / 1000;
    g_autofree char *stamp = stamp_of(end);
    g_ptr_array_add(search->lines, g_strdup_printf("%s coordinator: %s: %s", stamp, record->event,
                                                   tree_text(details, "error")));
}

/* A line without a tag, such as a crash leaves, belongs to the task of the line before it. */
static void search_log(struct search *search, const char *path, const char *worker)
{
    FILE *file = fopen(path, "re");
    g_autofree char *line = NULL;
    char stamp[STAMP_LENGTH + 1] = "";
    size_t room = 0;
    while (file && getline(&line, &room, file) > 0) {
        struct hash id;
        const char *text = g_strchomp(line);
        if (strlen(line) > STAMP_LENGTH + ID_LENGTH &&
            message_parse_id(line + STAMP_LENGTH + 1, ID_LENGTH, &id)) {
            g_strlcpy(stamp, strcmp(id.text, search->id) == 0 ? line : "", sizeof stamp);
            text = line + STAMP_LENGTH + 1 + ID_LENGTH;
        }
        if (*stamp)
            g_ptr_array_add(search->lines,
                            g_strdup_printf("%s %s: %s", stamp, worker, text + (*text == ' ')));
        if (text != line && g_str_has_prefix(text, " done in "))
            *stamp = '\0';
    }
    if (file)
        fclose(file);
}

static int by_time(const void *left, const void *right)
{
    return strncmp(*(char *const *)left, *(char *const *)right, STAMP_LENGTH);
}

char **task_log_read(const char *folder, const char *id, GError **error)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    struct search search = {id, lines};
    g_autofree char *logs = g_build_filename(folder, "logs", NULL);
    g_autoptr(GDir) listing = g_dir_open(logs, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (!g_str_has_suffix(name, ".log"))
            continue;
        g_autofree char *path = g_build_filename(logs, name, NULL);
        g_autofree char *worker = g_strndup(name, strlen(name) - strlen(".log"));
        search_log(&search, path, worker);
    }
    if (!journal_read(folder, note_failure, &search, error))
        return NULL;
    g_ptr_array_sort(lines, by_time);
    g_ptr_array_add(lines, NULL);
    return (char **)g_ptr_array_free(g_steal_pointer(&lines), FALSE);
}
