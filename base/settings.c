#include "base/settings.h"

#include <math.h>
#include <string.h>

#include "base/words.h"

const struct setting *settings_find(const struct setting *table, const char *name, GError **error)
{
    for (const struct setting *setting = table; setting->name; setting++)
        if (strcmp(setting->name, name) == 0)
            return setting;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const struct setting *setting = table; setting->name; setting++)
        g_ptr_array_add(names, (void *)setting->name);
    g_ptr_array_add(names, NULL);
    error_unknown(error, "setting", name, (const char *const *)names->pdata);
    return NULL;
}

static json_t *check_number(const struct setting *setting, const char *text, GError **error)
{
    bool whole = setting->type == SETTING_INT;
    char *end;
    double number = g_ascii_strtod(text, &end);
    if (end != text && !*end && number >= setting->low && number <= setting->high &&
        (!whole || number == floor(number)))
        return whole ? json_integer((json_int_t)number) : json_real(number);
    error_input(error, "%s must be a %snumber from %.10g to %.10g, not '%s'", setting->name,
                whole ? "whole " : "", setting->low, setting->high, text);
    return NULL;
}

json_t *setting_check(const struct setting *setting, const json_t *value, GError **error)
{
    static const char *const truths[] = {"false", "true", "no", "yes", "off", "on", NULL};
    if (json_is_array(value) || json_is_object(value) || json_is_null(value)) {
        error_input(error, "%s takes a single value", setting->name);
        return NULL;
    }
    g_autofree char *printed = json_is_string(value) ? NULL : json_dumps(value, JSON_ENCODE_ANY);
    const char *text = printed ? printed : json_string_value(value);
    int index;
    switch (setting->type) {
    case SETTING_INT:
    case SETTING_REAL:
        return check_number(setting, text, error);
    case SETTING_BOOL:
        if ((index = words_find(truths, text)) >= 0)
            return json_boolean(index % 2);
        error_input(error, "%s must be true or false, not '%s'", setting->name, text);
        return NULL;
    case SETTING_CHOICE:
        if ((index = words_find(setting->choices, text)) >= 0)
            return json_string(setting->choices[index]);
        error_unknown(error, setting->name, text, setting->choices);
        return NULL;
    case SETTING_TEXT:
        break;
    }
    return json_string(text);
}

static void store(const struct setting *setting, const json_t *value, void *field)
{
    switch (setting->type) {
    case SETTING_INT:
        *(int *)field = (int)json_integer_value(value);
        break;
    case SETTING_REAL:
        *(double *)field = json_real_value(value);
        break;
    case SETTING_BOOL:
        *(bool *)field = json_is_true(value);
        break;
    case SETTING_CHOICE:
        *(int *)field = words_find(setting->choices, json_string_value(value));
        break;
    case SETTING_TEXT:
        *(const char **)field = g_intern_string(json_string_value(value));
        break;
    }
}

bool settings_load(const struct setting *table, const json_t *given, void *fields, GError **error)
{
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)given, name, value)
        if (!settings_find(table, name, error))
            return false;
    for (const struct setting *setting = table; setting->name; setting++) {
        g_autoptr(json_t) fallback = json_string(setting->fallback);
        value = json_object_get(given, setting->name);
        g_autoptr(json_t) checked = setting_check(setting, value ? value : fallback, error);
        if (!checked)
            return false;
        store(setting, checked, (char *)fields + setting->offset);
    }
    return true;
}

static json_t *fetch(const struct setting *setting, const void *field)
{
    switch (setting->type) {
    case SETTING_INT:
        return json_integer(*(const int *)field);
    case SETTING_REAL:
        return json_real(*(const double *)field);
    case SETTING_BOOL:
        return json_boolean(*(const bool *)field);
    case SETTING_CHOICE:
        return json_string(setting->choices[*(const int *)field]);
    case SETTING_TEXT:
        break;
    }
    return json_string(*(const char *const *)field);
}

json_t *settings_dump(const struct setting *table, const void *fields)
{
    json_t *object = json_object();
    for (const struct setting *setting = table; setting->name; setting++)
        json_object_set_new(object, setting->name,
                            fetch(setting, (const char *)fields + setting->offset));
    return object;
}

json_t *settings_from_pairs(char *const *pairs, GError **error)
{
    g_autoptr(json_t) object = json_object();
    for (; pairs && *pairs; pairs++) {
        g_auto(GStrv) parts = g_strsplit(*pairs, "=", 2);
        if (g_strv_length(parts) != 2 ||
            json_object_set_new(object, parts[0], json_string(parts[1])) != 0) {
            error_input(error, "--set %s: expected KEY=VALUE", *pairs);
            return NULL;
        }
    }
    return g_steal_pointer(&object);
}
