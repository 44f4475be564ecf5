#include "cli/help/keys.h"

#include <stdio.h>
#include <string.h>

#include "cli/runs/campaign.h"

const struct keys_word keys_words[] = {
    {"include", "a list of mappings; each adds the grid once more, with its keys replaced"},
    {"exclude", "a list of mappings; points that match all the keys of one are left out"},
    {"scales", "from names to settings that override the rest of the file"},
    {"scale", "the one of the scales that is in force; default small"},
    {0},
};

static char *describe_type(const struct setting *setting)
{
    switch (setting->type) {
    case SETTING_INT:
    case SETTING_REAL:
        return g_strdup_printf("a %snumber from %.10g to %.10g",
                               setting->type == SETTING_INT ? "whole " : "", setting->low,
                               setting->high);
    case SETTING_BOOL:
        return g_strdup("true or false");
    case SETTING_CHOICE:
        return g_strjoinv(" | ", (char **)setting->choices);
    case SETTING_TEXT:
        break;
    }
    return g_strdup("text");
}

char *keys_describe_values(const struct job_key *key)
{
    g_autofree char *type = describe_type(key->setting);
    const char *fallback = key->setting->fallback;
    return g_strconcat(type, key->section->mode == JOB_FIXED ? "" : ", or a list",
                       *fallback ? "; default " : "", fallback, NULL);
}

bool keys_print(const char *part, GError **error)
{
    g_autoptr(Job) job = campaign_blank_job();
    int printed = 0;
    for (const struct job_key *key = job->keys; key < job->keys + job->key_count; key++) {
        if (!strstr(key->name, part))
            continue;
        g_autofree char *values = keys_describe_values(key);
        printf("%s (%s)\n    %s\n", key->name, values, key->setting->help);
        printed++;
    }
    for (const struct keys_word *word = keys_words; word->name; word++)
        if (strstr(word->name, part)) {
            printf("%s\n    %s\n", word->name, word->help);
            printed++;
        }
    return printed > 0 || error_input(error, "no key of a job file has '%s' in its name", part);
}
