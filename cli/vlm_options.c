/* Gives types to settings that no table of ours describes. */
#include "cli/vlm_options.h"

#include "base/settings.h"

json_t *vlm_options_fields(char *const *pairs, GError **error)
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
