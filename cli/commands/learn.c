/* groundwork learn: a Prolog program from a task folder in Popper's format. */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/cores.h"
#include "base/file.h"
#include "base/settings.h"
#include "cli/command.h"
#include "workers/reasoners/folder/learn.h"
#include "workers/reasoners/ilp/learn.h"

#define DEFAULT_TIMEOUT 3600.0
#define MAX_THREADS 1024

static struct {
    char *reasoner, *graphviz, **settings;
    double timeout;
    int max_vars, max_body, max_rules, threads, seed;
    gboolean noisy, constants, negation, extended, quiet, ignored;
} given = {.timeout = DEFAULT_TIMEOUT};

static const GOptionEntry options[] = {
    {"noisy", 'n', 0, G_OPTION_ARG_NONE, &given.noisy,
     "Allow errors: minimise size + false negatives + false positives", NULL},
    {"timeout", 0, 0, G_OPTION_ARG_DOUBLE, &given.timeout,
     "Print the best so far after this many seconds (3600)", "S"},
    {"max-vars", 0, 0, G_OPTION_ARG_INT, &given.max_vars,
     "Variables in a rule, instead of bias.pl's max_vars", "N"},
    {"max-body", 0, 0, G_OPTION_ARG_INT, &given.max_body,
     "Literals in a rule's body, instead of bias.pl's max_body", "N"},
    {"max-rules", 0, 0, G_OPTION_ARG_INT, &given.max_rules,
     "Rules in a recursive or inventing program, instead of max_clauses", "N"},
    {"constants", 0, 0, G_OPTION_ARG_NONE, &given.constants, "Allow constants in rules", NULL},
    {"negation", 0, 0, G_OPTION_ARG_NONE, &given.negation, "Allow negated literals in rules", NULL},
    {"threads", 0, 0, G_OPTION_ARG_INT, &given.threads,
     "Threads to use (all cores); the program found is the same", "N"},
    {"quiet", 'q', 0, G_OPTION_ARG_NONE, &given.quiet, "Report no progress", NULL},
    {"reasoner", 0, 0, G_OPTION_ARG_STRING, &given.reasoner,
     "ilp (the default), tree, bayes, nscl or auto", "NAME"},
    {"extended", 0, 0, G_OPTION_ARG_NONE, &given.extended,
     "ILP with counting, for-all, thresholds and probabilistic facts", NULL},
    {"set", 0, 0, G_OPTION_ARG_STRING_ARRAY, &given.settings,
     "A setting of --extended or of another reasoner", "KEY=VALUE"},
    {"seed", 0, 0, G_OPTION_ARG_INT, &given.seed,
     "The seed of --extended or of another reasoner (0)", "S"},
    {"graphviz", 0, 0, G_OPTION_ARG_FILENAME, &given.graphviz,
     "Draw the tree or the Bayes net into this file", "FILE"},
    /* Popper's switches for its own log and solver, which change no answer. */
    {"verbose", 'v', G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &given.ignored, "", NULL},
    {"stats", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &given.ignored, "", NULL},
    {"debug", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &given.ignored, "", NULL},
    {"nuwls", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &given.ignored, "", NULL},
    {0},
};

static struct stop stop;
static int64_t started;

/* The handler resets itself, so a second signal ends the program at once. */
static void interrupt(int signal_number)
{
    (void)signal_number;
    stop.interrupted = true;
}

static void report_progress(uint32_t size, struct score score, void *context)
{
    (void)context;
    if (size > 0)
        fprintf(stderr, "%.2fs best so far: size %u, %u false negatives, %u false positives\n",
                (double)(g_get_monotonic_time() - started) / G_USEC_PER_SEC, size,
                score.false_negatives, score.false_positives);
}

static bool learn_rules(const struct task *task, GError **error)
{
    struct sigaction action = {.sa_handler = interrupt,
                               .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    struct search_options search = {.noisy = given.noisy,
                                    .threads = (uint32_t)given.threads,
                                    .stop = &stop,
                                    .progress = given.quiet ? NULL : report_progress};
    g_autoptr(GString) program = g_string_new(NULL);
    if (!ilp_learn(task, (struct language_options){given.constants, given.negation}, &search,
                   program, error))
        return false;
    fputs(program->str, stdout);
    return true;
}

static bool learn_on_scenes(const struct task *task, const char *reasoner, GError **error)
{
    g_autoptr(json_t) settings = settings_from_pairs(given.settings, error);
    struct folder_result result = {0};
    if (!settings || !folder_learn(task, reasoner, settings, (uint64_t)given.seed, given.threads,
                                   &result, error))
        return false;
    g_autofree char *program = result.program, *drawing = result.drawing;
    fputs(program, stdout);
    if (given.graphviz && !drawing)
        return error_input(error, "--graphviz: only a tree or a Bayes net can be drawn");
    return !given.graphviz || file_write(given.graphviz, drawing, strlen(drawing), error);
}

static bool check_options(bool on_scenes, GError **error)
{
    if (!(given.timeout > 0))
        return error_input(error, "--timeout must be more than 0 seconds");
    if (given.max_vars < 0 || given.max_body < 0 || given.max_rules < 0)
        return error_input(error, "--max-vars, --max-body and --max-rules must be positive");
    if (given.threads < 0 || given.threads > MAX_THREADS)
        return error_input(error, "--threads must be from 1 to %d", MAX_THREADS);
    if (!on_scenes && (given.settings || given.graphviz))
        return error_input(error, "--set and --graphviz need --extended or another --reasoner");
    return true;
}

static bool run(char **operands, GError **error)
{
    started = g_get_monotonic_time();
    const char *reasoner = given.reasoner ? given.reasoner : "ilp";
    bool on_scenes = given.extended || !g_str_equal(reasoner, "ilp");
    if (!check_options(on_scenes, error))
        return false;
    stop.deadline = started + (int64_t)(MIN(given.timeout, 1e9) * G_USEC_PER_SEC);
    given.threads = given.threads ? given.threads : cores_available();
    struct bias_overrides overrides = {(uint32_t)given.max_vars, (uint32_t)given.max_body,
                                       (uint32_t)given.max_rules};
    struct task *task = task_load(operands[0], overrides, error);
    bool learned =
        task && (on_scenes ? learn_on_scenes(task, reasoner, error) : learn_rules(task, error));
    task_destroy(task);
    return learned;
}

const struct command command_learn = {
    .name = "learn",
    .operands = "TASK_DIR",
    .summary = "Learn a Prolog program from a folder with bk.pl, exs.pl and bias.pl",
    .examples = "  groundwork learn trains > learned.pl\n"
                "  groundwork learn drugs --noisy --timeout 60\n"
                "  groundwork learn scenes --reasoner tree --graphviz tree.dot\n",
    .min_operands = 1,
    .max_operands = 1,
    .options = options,
    .run = run,
};
