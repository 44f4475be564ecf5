#include "cli/help/completion.h"

#include <string.h>

#include "cli/catalogue.h"
#include "cli/runs/campaign.h"
#include "coordinator/shipped.h"
#include "logic/facts_text.h"
#include "workers/nn/device.h"
#include "workers/perception/recipe.h"
#include "workers/reasoners/reasoner.h"

/* What options take, where their own table does not say. A NULL command stands for all. */
static const struct {
    const char *command, *option;
    const char *const *names;
    const struct setting *settings;
} known_values[] = {
    {NULL, "device", nn_device_names, NULL},          {NULL, "reasoner", reasoner_names, NULL},
    {"perceive", "format", facts_format_names, NULL}, {"train", "set", NULL, recipe_settings},
    {"learn", "set", NULL, reasoner_settings},
};

struct offers {
    const char *typed;
    char *stem; /* what each offer starts with: "--name=", or nothing */
    bool files;
    GString *lines;
};

static void offer(struct offers *offers, const char *word, const char *meaning)
{
    g_autofree char *whole = g_strconcat(offers->stem, word, NULL);
    if (g_str_has_prefix(whole, offers->typed))
        g_string_append_printf(offers->lines, "%s\t%s\n", whole, meaning);
}

static void offer_names(struct offers *offers, const char *prefix, const char *const *names)
{
    for (; names && *names; names++) {
        g_autofree char *word = g_strconcat(prefix, *names, NULL);
        offer(offers, word, "");
    }
}

static void offer_commands(struct offers *offers)
{
    for (const struct command *const *command = catalogue_commands; *command; command++)
        offer(offers, (*command)->name, (*command)->summary);
}

static void offer_options(struct offers *offers, const struct command *command)
{
    g_autoptr(GPtrArray) options = catalogue_options(command);
    for (guint i = 0; i < options->len; i++) {
        const GOptionEntry *option = options->pdata[i];
        g_autofree char *word = g_strconcat("--", option->long_name, NULL);
        offer(offers, word, option->description);
    }
    offer(offers, "--help", "Show the options, with examples");
}

/* First "NAME=", and once that is typed its values. */
static void offer_setting(struct offers *offers, const char *name, const struct setting *setting)
{
    static const char *const truths[] = {"true", "false", NULL};
    g_autofree char *start = g_strconcat(name, "=", NULL);
    if (!g_str_has_prefix(offers->typed + strlen(offers->stem), start))
        offer(offers, start, setting->help);
    else
        offer_names(offers, start, setting->type == SETTING_BOOL ? truths : setting->choices);
}

static bool takes_job(const struct command *command)
{
    return g_str_has_prefix(command->operands, "JOB");
}

static void offer_values(struct offers *offers, const struct command *command,
                         const GOptionEntry *option)
{
    if (takes_job(command) && g_str_equal(option->long_name, "set")) {
        g_autoptr(Job) job = campaign_blank_job();
        for (const struct job_key *key = job->keys; key < job->keys + job->key_count; key++)
            offer_setting(offers, key->name, key->setting);
        offer(offers, "scale=", "which of the job's scales is in force");
        return;
    }
    offers->files =
        option->arg == G_OPTION_ARG_FILENAME || option->arg == G_OPTION_ARG_FILENAME_ARRAY;
    for (size_t i = 0; i < G_N_ELEMENTS(known_values); i++) {
        if (!g_str_equal(known_values[i].option, option->long_name) ||
            (known_values[i].command && !g_str_equal(known_values[i].command, command->name)))
            continue;
        offer_names(offers, "", known_values[i].names);
        for (const struct setting *entry = known_values[i].settings; entry && entry->name; entry++)
            offer_setting(offers, entry->name, entry);
    }
}

/* The usage line says what comes first: a job, a command, or one of some words in lower case. */
static void offer_operand(struct offers *offers, const struct command *command, int earlier)
{
    const char *usage = command->operands + strspn(command->operands, "[");
    if (earlier >= command->max_operands) {
        offer_options(offers, command);
    } else if (g_str_has_prefix(usage, "COMMAND")) {
        offer_commands(offers);
    } else if (g_ascii_islower(*usage) && (earlier == 0 || !strchr(usage, ' '))) {
        g_autofree char *first = g_strndup(usage, strcspn(usage, " ]"));
        g_auto(GStrv) names = g_strsplit(first, "|", 0);
        offer_names(offers, "", (const char *const *)names);
    } else {
        offers->files = true;
        offer_names(offers, "", takes_job(command) ? shipped_names() : NULL);
    }
}

static void offer_argument(struct offers *offers, const struct command *command, char *const *words)
{
    const GOptionEntry *waiting = NULL;
    int operands = 0;
    for (; words[1]; words++) {
        const GOptionEntry *option = waiting ? NULL : catalogue_find_option(command, *words);
        operands += !waiting && !option;
        waiting =
            option && option->arg != G_OPTION_ARG_NONE && !strchr(*words, '=') ? option : NULL;
    }
    const char *equals = strchr(offers->typed, '=');
    if (!waiting && equals && (waiting = catalogue_find_option(command, offers->typed))) {
        g_free(offers->stem);
        offers->stem = g_strndup(offers->typed, equals + 1 - offers->typed);
    }
    if (waiting)
        offer_values(offers, command, waiting);
    else if (offers->typed[0] == '-')
        offer_options(offers, command);
    else
        offer_operand(offers, command, operands);
}

void completion_print(char *const *words)
{
    guint count = g_strv_length((char **)words);
    g_autoptr(GString) lines = g_string_new(NULL);
    struct offers offers = {count ? words[count - 1] : "", g_strdup(""), false, lines};
    const struct command *command = count > 1 ? catalogue_find(words[0], NULL) : NULL;
    if (command)
        offer_argument(&offers, command, words + 1);
    else if (count <= 1)
        offer_commands(&offers);
    printf("%s\n%s", offers.files ? "files" : "words", lines->str);
    g_free(offers.stem);
}
