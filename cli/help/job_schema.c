/* Each key is defined once, under `definitions`, and each of its spellings refers to that. */
#include "cli/help/job_schema.h"

#include <string.h>

#include "cli/help/keys.h"
#include "cli/runs/campaign.h"

/* Parsers of YAML 1.1 take 1e-4 for text. */
#define NUMBER_PATTERN "^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$"

static json_t *reference(const char *name)
{
    return json_pack("{ss+}", "$ref", "#/definitions/", name);
}

static json_t *list_of(json_t *item)
{
    return json_pack("{ss so}", "type", "array", "items", item);
}

/* A heading with nothing under it is null. */
static json_t *mapping_of(json_t *properties)
{
    return json_pack("{s[ss] so sb}", "type", "object", "null", "properties", properties,
                     "additionalProperties", false);
}

static json_t *one_value(const struct setting *setting)
{
    switch (setting->type) {
    case SETTING_INT:
    case SETTING_REAL:
        return json_pack("{s[ss] sf sf ss}", "type",
                         setting->type == SETTING_INT ? "integer" : "number", "string", "minimum",
                         setting->low, "maximum", setting->high, "pattern", NUMBER_PATTERN);
    case SETTING_BOOL:
        return json_pack("{s[bbssss]}", "enum", true, false, "yes", "no", "on", "off");
    case SETTING_TEXT:
        return json_pack("{s[ssss]}", "type", "string", "number", "boolean", "null");
    case SETTING_CHOICE:
        break;
    }
    json_t *choices = json_array();
    for (const char *const *choice = setting->choices; *choice; choice++)
        json_array_append_new(choices, json_string(*choice));
    return json_pack("{so}", "enum", choices);
}

static json_t *define_key(const struct job *job, const struct job_key *key)
{
    json_t *value = one_value(key->setting), *definition = value;
    if (g_strcmp0(key->name, job->vocabulary->named_key) == 0) {
        json_t *named = json_pack("{ss sO}", "type", "object", "additionalProperties", value);
        definition = json_pack("{s[ooo]}", "anyOf", value, named, list_of(reference(key->name)));
    } else if (key->section->mode != JOB_FIXED) {
        json_t *list = list_of(json_incref(value));
        json_object_set_new(list, "minItems", json_integer(key->section->mode != JOB_LISTS));
        definition = json_pack("{s[oo]}", "anyOf", value, list);
    }
    g_autofree char *values = keys_describe_values(key);
    json_object_set_new(definition, "description",
                        json_sprintf("%s (%s)", key->setting->help, values));
    return definition;
}

static void add_spellings(json_t *properties, const struct job *job, const struct job_key *key)
{
    g_autofree char *singular = g_strndup(key->name, strlen(key->name) - 1);
    const char *spellings[] = {key->name, key->setting->name, singular};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        if (job_find_key(job, spellings[i]) == key)
            json_object_set_new(properties, spellings[i], reference(key->name));
}

/* A heading may also be the name of a key, as `model` is. */
static void add_headings(json_t *properties, json_t *headings)
{
    const char *name;
    json_t *keys;
    json_object_foreach (headings, name, keys) {
        json_t *heading = mapping_of(json_incref(keys)), *key = json_object_get(properties, name);
        json_object_set_new(properties, name,
                            key ? json_pack("{s[oO]}", "anyOf", heading, key) : heading);
    }
}

/* With `grid_only`, it leaves out the keys that are the same for a whole run. */
static json_t *layer_properties(const struct job *job, bool grid_only)
{
    json_t *properties = json_object();
    g_autoptr(json_t) headings = json_object();
    for (const struct job_key *key = job->keys; key < job->keys + job->key_count; key++) {
        if (grid_only && key->section->mode >= JOB_FIXED)
            continue;
        add_spellings(properties, job, key);
        if (!key->section->nested)
            continue;
        g_autoptr(json_t) one =
            json_pack("{s{so}}", key->section->name, key->setting->name, reference(key->name));
        json_object_update_recursive(headings, one);
    }
    add_headings(properties, headings);
    return properties;
}

/* Takes over `words`, which gives the form of some of keys_words. */
static json_t *layer_with(const struct job *job, json_t *words)
{
    for (const struct keys_word *word = keys_words; word->name; word++)
        json_object_set_new(json_object_get(words, word->name), "description",
                            json_string(word->help));
    json_t *properties = layer_properties(job, false);
    json_object_update_new(properties, words);
    return mapping_of(properties);
}

static json_t *entry_lists(void)
{
    json_t *list = json_pack("{s[ss] so}", "type", "array", "null", "items", reference("entry"));
    return json_pack("{so so}", "include", json_copy(list), "exclude", list);
}

json_t *job_schema_create(void)
{
    g_autoptr(Job) job = campaign_blank_job();
    json_t *definitions = json_pack("{so}", "entry", mapping_of(layer_properties(job, true)));
    for (const struct job_key *key = job->keys; key < job->keys + job->key_count; key++)
        json_object_set_new(definitions, key->name, define_key(job, key));
    json_t *words = entry_lists();
    json_object_update_new(words, json_pack("{s{ss} s{ss so}}", "scale", "type", "string", "scales",
                                            "type", "object", "additionalProperties",
                                            layer_with(job, entry_lists())));
    json_t *schema =
        json_pack("{ss ss ss}", "$schema", "http://json-schema.org/draft-07/schema#", "title",
                  "A job file of Groundwork " GROUNDWORK_VERSION, "type", "object");
    json_object_update_missing_new(schema, layer_with(job, words));
    json_object_set_new(schema, "definitions", definitions);
    return schema;
}
