#include "cli/help/manual.h"

#include <string.h>

#include "cli/catalogue.h"
#include "cli/help/keys.h"
#include "cli/runs/campaign.h"
#include "coordinator/shipped.h"

struct entry {
    const char *term, *meaning;
};

static const struct entry variables[] = {
    {"GROUNDWORK_DATA", "The folder in which shipped jobs look for downloaded data sets."},
    {"GROUNDWORK_ISA", "avx512, avx2 or baseline, in place of the processor's best kernels."},
    {"GROUNDWORK_API_KEY", "The key for the server of a vision-language model."},
    {"XDG_CACHE_HOME", "Decoded images and features are kept in its folder groundwork, by default "
                       "~/.cache/groundwork."},
    {"HF_HOME, HF_HUB_OFFLINE", "Where backbones are kept, and whether they may be downloaded."},
    {"SLURM_MPI_TYPE", "What srun is given as --mpi, in place of pmix."},
    {"NO_COLOR", "Turns colour off, unless it is empty."},
    {0},
};

static const struct entry statuses[] = {
    {"0", "Done."},
    {"1", "The work failed."},
    {"2", "A wrong call or bad input."},
    {"75", "A run was stopped by a signal, with its work saved. The same command goes on."},
    {"130", "The same, by Ctrl-C."},
    {0},
};

/* So that roff shows each character as itself, and a command can be pasted into a shell. */
static void print_escaped(const char *text)
{
    static const char special[] = "\\-'`\"^~";
    static const char *const escapes[] = {"\\e",   "\\-",   "\\(aq", "\\(ga",
                                          "\\(dq", "\\(ha", "\\(ti"};
    for (; *text; text = g_utf8_next_char(text)) {
        const char *found = strchr(special, *text);
        if (found)
            fputs(escapes[found - special], stdout);
        else if (g_utf8_get_char(text) > 127)
            printf("\\[u%04X]", g_utf8_get_char(text));
        else
            putchar(*text == '\n' ? ' ' : *text);
    }
}

static void print_line(const char *text)
{
    fputs("\\&", stdout);
    print_escaped(text);
    putchar('\n');
}

/* A term in bold, and after it a note in ordinary type, which may be NULL. */
static void print_term(const char *term, const char *note)
{
    fputs("\\fB", stdout);
    print_escaped(term);
    fputs(note ? "\\fR " : "\\fR", stdout);
    print_line(note ? note : "");
}

static void print_entry(const char *term, const char *note, const char *meaning)
{
    puts(".TP");
    print_term(term, note);
    print_line(meaning);
}

static void print_section(const char *title, const struct entry *entries)
{
    printf(".SH %s\n", title);
    for (; entries->term; entries++)
        print_entry(entries->term, NULL, entries->meaning);
}

static void print_option(const GOptionEntry *option)
{
    g_autofree char *names =
        option->short_name ? g_strdup_printf("-%c, --%s", option->short_name, option->long_name)
                           : g_strconcat("--", option->long_name, NULL);
    print_entry(names, option->arg_description, option->description ? option->description : "");
}

static void print_command(const struct command *command)
{
    g_autofree char *call = g_strconcat("groundwork ", command->name, NULL);
    printf(".SS %s\n", command->name);
    print_term(call, command->operands);
    puts(".PP");
    print_line(command->summary);
    g_autoptr(GPtrArray) options = catalogue_options(command);
    for (guint i = 0; i < options->len; i++)
        print_option(options->pdata[i]);
    puts(".PP\nExamples:\n.PP\n.EX");
    g_auto(GStrv) lines = g_strsplit(command->examples, "\n", 0);
    for (char **line = lines; *line && **line; line++)
        print_line(*line);
    puts(".EE");
}

static void print_keys(void)
{
    g_autofree char *shipped = g_strjoinv(", ", (char **)shipped_names());
    puts(".SH JOB FILES\nA job is a YAML file, or the name of a shipped one:");
    print_line(shipped);
    puts(".PP");
    print_line("A key such as model.steps may also be written as steps under the heading model. "
               "Each combination of the values in lists is one experiment.");
    g_autoptr(Job) job = campaign_blank_job();
    for (const struct job_key *key = job->keys; key < job->keys + job->key_count; key++) {
        g_autofree char *values = keys_describe_values(key);
        print_entry(key->name, NULL, key->setting->help);
        puts(".br");
        print_line(values);
    }
    for (const struct keys_word *word = keys_words; word->name; word++)
        print_entry(word->name, NULL, word->help);
}

void manual_print(void)
{
    puts(".TH GROUNDWORK 1 \"\" \"Groundwork " GROUNDWORK_VERSION "\" \"User Commands\"\n"
         ".nh\n.ad l\n"
         ".SH NAME\ngroundwork \\- " CATALOGUE_PURPOSE "\n"
         ".SH SYNOPSIS\n.B groundwork\n.I COMMAND\n.RI [ OPTION ...]\n"
         ".br\n.B groundwork \\-\\-version\n"
         ".SH DESCRIPTION\n"
         "Groundwork trains a network to see objects and concepts in images, and learns rules\n"
         "from what it sees. A job runs a grid of such experiments, on one machine or a cluster.\n"
         "Results go to standard output and progress to standard error.\n"
         ".SH COMMANDS");
    for (const struct command *const *command = catalogue_commands; *command; command++)
        print_command(*command);
    print_keys();
    print_section("ENVIRONMENT", variables);
    print_section("EXIT STATUS", statuses);
    puts(".SH SEE ALSO\n.BR mpirun (1),\n.BR sbatch (1),\n"
         "and the full manual in share/doc/groundwork, below the folder of installation.");
}
