/* Settings that no table of ours describes, tuning folders, and the end of a stopped command. */
#include "cli/tuning/vlm.h"

#include <stdatomic.h>

#include "base/file.h"
#include "base/settings.h"
#include "proto/process.h"
#include "workers/explain/vlm/export.h"

json_t *vlm_fields(char *const *pairs, GError **error)
{
    g_autoptr(json_t) fields = settings_from_pairs(pairs, error);
    const char *name;
    json_t *text;
    json_object_foreach (fields, name, text) {
        if (!g_regex_match_simple("\\A[A-Za-z_]\\w*\\z", name, G_REGEX_RAW, 0)) {
            error_input(error, "--set: '%s' is not the name of a setting", name);
            return NULL;
        }
        json_t *typed = json_loads(json_string_value(text), JSON_DECODE_ANY, NULL);
        if (typed)
            json_object_set_new(fields, name, typed);
    }
    return g_steal_pointer(&fields);
}

bool vlm_is_tuning_folder(const char *path)
{
    return file_exists_in(path, EXPORT_CONFIGURATION);
}

bool vlm_check_tuning_folder(const char *folder, GError **error)
{
    g_autofree char *explanation = NULL;
    g_autoptr(Casebook) origin = export_read_origin(folder, &explanation, error);
    return origin;
}

int vlm_stops(void)
{
    static atomic_flag told = ATOMIC_FLAG_INIT;
    int count = process_stop_count();
    if (count && !atomic_flag_test_and_set(&told))
        g_printerr("\nStopping once the answers under way are in; Ctrl-C abandons them\n");
    return count;
}

bool vlm_note_stop(GError **error)
{
    if (!process_stop_count())
        return false;
    g_clear_error(error);
    return process_stopped(error, "stopped; the same command goes on from what has been kept");
}
