/* groundwork doctor: tries out each part that a run depends on, and says what to do about faults.
 */
#include "cli/colour.h"
#include "cli/command.h"
#include "cli/doctor/checks.h"
#include "cli/options.h"
#include "proto/process.h"

enum { NAME_WIDTH = 8, VERDICT_WIDTH = 7 };

static char *seconds_text;

static const GOptionEntry options[] = {
    {"timeout", 0, 0, G_OPTION_ARG_STRING, &seconds_text,
     "How long a trial may take before it counts as a fault (default 120)", "SECONDS"},
    {0},
};

static void print_verdict(enum colour colour, const char *verdict, const char *text)
{
    printf("%s%-*s%s", colour_code(stdout, colour), VERDICT_WIDTH, verdict,
           colour_code(stdout, COLOUR_PLAIN));
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    for (char **line = lines; *line; line++)
        printf("%*s%s\n", line == lines ? 0 : NAME_WIDTH + VERDICT_WIDTH, "", *line);
}

/* An optional part that is absent is a fault only if it was asked for. */
static bool passes(const struct check *check, const struct trial *trial, bool asked_for)
{
    printf("%-*s", NAME_WIDTH, check->name);
    fflush(stdout);
    const char *absence = check->absent ? check->absent() : NULL;
    if (absence) {
        print_verdict(COLOUR_PLAIN, "absent", absence);
        return !asked_for;
    }
    g_autoptr(GError) fault = NULL;
    g_autofree char *finding = check->examine(trial, &fault);
    if (finding) {
        print_verdict(COLOUR_GOOD, "ok", finding);
    } else if (process_stop_count() > 0) {
        putchar('\n');
    } else {
        print_verdict(COLOUR_BAD, "FAULT", fault->message);
        printf("%*s", NAME_WIDTH, "");
        print_verdict(COLOUR_PLAIN, "to do", check->remedy);
    }
    return finding != NULL;
}

static bool run(char **operands, GError **error)
{
    g_auto(GStrv) names = g_strsplit(DOCTOR_CHECK_NAMES, "|", 0);
    for (char **name = operands; *name; name++)
        if (!g_strv_contains((const char *const *)names, *name))
            return error_unknown(error, "check", *name, (const char *const *)names);
    double seconds = 120;
    if (!option_real("timeout", seconds_text, 0.001, 1e6, &seconds, error))
        return false;
    process_catch_stops();
    g_autoptr(Trial) trial = trial_create(seconds, error);
    if (!trial)
        return false;
    int faults = 0;
    for (const struct check *check = doctor_checks; check->name; check++) {
        bool asked_for = g_strv_contains((const char *const *)operands, check->name);
        if (asked_for || !*operands)
            faults += !passes(check, trial, asked_for);
        if (process_stop_count() > 0)
            return process_stopped(error, "stopped");
    }
    return faults == 0 || error_failed(error, "%d of the checks did not pass", faults);
}

const struct command command_doctor = {
    .name = "doctor",
    .operands = "[" DOCTOR_CHECK_NAMES "]...",
    .summary = "Try out the kernels, MPI, ZeroMQ, Prolog, Slurm and GPU of this machine",
    .examples = "  groundwork doctor\n"
                "  srun --gpus 1 groundwork doctor gpu\n",
    .max_operands = G_MAXINT,
    .options = options,
    .run = run,
};
