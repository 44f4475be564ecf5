/* groundwork learn: a Prolog program from a task folder in Popper's format. */
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "base/cores.h"
#include "base/file.h"
#include "base/settings.h"
#include "cli/command.h"
#include "cli/options.h"
#include "workers/reasoners/folder/learn.h"
#include "workers/reasoners/ilp/learn.h"

#define DEFAULT_TIMEOUT 3600.0

static struct {
    char *reasoner, *graphviz, **settings;
    char *timeout, *max_vars, *max_body, *max_rules, *threads, *seed;
    gboolean noisy, constants, negation, extended, quiet, ignored;
} given;

static struct {
    double timeout;
    guint64 max_vars, max_body, max_rules, seed;
    int threads;
} numbers = {.timeout = DEFAULT_TIMEOUT};

static const GOptionEntry options[] = {
    {"noisy", 'n', 0, G_OPTION_ARG_NONE, &given.noisy,
     "Allow errors: minimise size + false negatives + false positives", NULL},
    {"timeout", 0, 0, G_OPTION_ARG_STRING, &given.timeout,
     "Print the best so far after this many seconds (3600)", "S"},
    {"max-vars", 0, 0, G_OPTION_ARG_STRING, &given.max_vars,
     "Variables in a rule, instead of bias.pl's max_vars", "N"},
    {"max-body", 0, 0, G_OPTION_ARG_STRING, &given.max_body,
     "Literals in a rule's body, instead of bias.pl's max_body", "N"},
    {"max-rules", 0, 0, G_OPTION_ARG_STRING, &given.max_rules,
     "Rules in a recursive or inventing program, instead of max_clauses", "N"},
    {"constants", 0, 0, G_OPTION_ARG_NONE, &given.constants, "Allow constants in rules", NULL},
    {"negation", 0, 0, G_OPTION_ARG_NONE, &given.negation, "Allow negated literals in rules", NULL},
    {"threads", 0, 0, G_OPTION_ARG_STRING, &given.threads,
     "Threads to use (all cores); the program found is the same", "N"},
    {"quiet", 'q', 0, G_OPTION_ARG_NONE, &given.quiet, "Report no progress", NULL},
    {"reasoner", 0, 0, G_OPTION_ARG_STRING, &given.reasoner,
     "ilp (the default), tree, bayes, nscl or auto", "NAME"},
    {"extended", 0, 0, G_OPTION_ARG_NONE, &given.extended,
     "ILP with counting, for-all, thresholds and probabilistic facts", NULL},
    {"set", 0, 0, G_OPTION_ARG_STRING_ARRAY, &given.settings,
     "A setting of --extended or of another reasoner", "KEY=VALUE"},
    {"seed", 0, 0, G_OPTION_ARG_STRING, &given.seed,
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
    struct search_options search = {.noisy = given.noisy,
                                    .threads = (uint32_t)numbers.threads,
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
    if (!settings || !folder_learn(task, reasoner, settings, numbers.seed, numbers.threads, &stop,
                                   &result, error))
        return false;
    g_autofree char *program = result.program, *drawing = result.drawing;
    fputs(program, stdout);
    if (given.graphviz && !drawing)
        return error_input(error, "--graphviz: only a tree or a Bayes net can be drawn");
    return !given.graphviz || file_write_text(given.graphviz, drawing, error);
}

static bool check_options(bool on_scenes, GError **error)
{
    if (!on_scenes && (given.settings || given.graphviz))
        return error_input(error, "--set and --graphviz need --extended or another --reasoner");
    numbers.threads = cores_available();
    return option_real("timeout", given.timeout, 0.001, 1e9, &numbers.timeout, error) &&
           option_whole("max-vars", given.max_vars, 1, BIAS_MAX_VARS, &numbers.max_vars, error) &&
           option_whole("max-body", given.max_body, 1, BIAS_MAX_BODY, &numbers.max_body, error) &&
           option_whole("max-rules", given.max_rules, 1, BIAS_MAX_CLAUSES, &numbers.max_rules,
                        error) &&
           option_threads(given.threads, &numbers.threads, error) &&
           option_whole("seed", given.seed, 0, G_MAXINT64, &numbers.seed, error);
}

static bool run(char **operands, GError **error)
{
    started = g_get_monotonic_time();
    const char *reasoner = given.reasoner ? given.reasoner : "ilp";
    bool on_scenes = given.extended || !g_str_equal(reasoner, "ilp");
    if (!check_options(on_scenes, error))
        return false;
    stop.deadline = started + (int64_t)(numbers.timeout * G_USEC_PER_SEC);
    struct bias_overrides overrides = {(uint32_t)numbers.max_vars, (uint32_t)numbers.max_body,
                                       (uint32_t)numbers.max_rules};
    struct task *task = task_load(operands[0], overrides, error);
    struct sigaction action = {.sa_handler = interrupt,
                               .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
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
