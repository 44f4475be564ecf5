/* Tables of named settings: the one place that gives each its type, default, range and help.
 *
 * A part of the program publishes a table and a struct. Job files, `--set` and stored models all
 * hold a flat JSON object, which the table checks and turns into that struct.
 */
#ifndef BASE_SETTINGS_H
#define BASE_SETTINGS_H

#include <stddef.h>

#include "base/error.h"
#include "base/json.h"

enum setting_type {
    SETTING_INT,    /* an `int` field */
    SETTING_REAL,   /* a `double` field */
    SETTING_BOOL,   /* a `bool` field */
    SETTING_CHOICE, /* an enum field: the index into `choices` */
    SETTING_TEXT,   /* a `const char *` field, interned and so never freed */
};

/* A table ends with an entry whose name is NULL. */
struct setting {
    const char *name;
    enum setting_type type;
    size_t offset;        /* of the field in the struct */
    const char *fallback; /* the default, as a user would type it */
    const char *help;
    double low, high;           /* the range of a number, inclusive */
    const char *const *choices; /* NULL-terminated */
};

/* Returns the entry, or NULL with an error that suggests a name. */
const struct setting *settings_find(const struct setting *table, const char *name, GError **error);

/* Returns a new reference to `value` in the setting's own JSON type. Text is converted, since
 * YAML scalars and command lines are untyped. */
json_t *setting_check(const struct setting *setting, const json_t *value, GError **error);

/* Fills every field of `fields` from `given` (may be NULL) or else from its default.
 * An unknown key or a bad value is bad input. */
bool settings_load(const struct setting *table, const json_t *given, void *fields, GError **error);

/* Returns a new object holding every setting, in a form that hashes alike for equal values. */
json_t *settings_dump(const struct setting *table, const void *fields);

/* Returns a new object made of "KEY=VALUE" strings (NULL-terminated; may be NULL). */
json_t *settings_from_pairs(char *const *pairs, GError **error);

#endif
