#include "workers/nn/cpu/profile.h"

#include <glib.h>
#include <time.h>

static const char *const kind_names[NN_ALL_KINDS] = {
    [NN_MAX_POOL] = "max pool",
    [NN_SUMMARY] = "summary",
    [NN_TOKENS] = "tokens",
    [NN_MIX] = "mix",
    [NN_GELU] = "gelu",
    [NN_VIEW] = "view",
    [NN_GRID] = "grid",
    [NN_NOISE] = "noise",
    [NN_NORM] = "norm",
    [NN_PICK] = "pick",
    [NN_ATTEND] = "attend",
    [NN_GRU] = "gru",
    [NN_SAMPLE] = "sample",
    [NN_BROADCAST] = "broadcast",
    [NN_HEAT_LOSS] = "heat loss",
    [NN_SET_LOSS] = "set loss",
    [NN_IMAGE_LOSS] = "image loss",
    [NN_WHOLE_LOSS] = "whole loss",
    [NN_STORED] = "stored",
    [NN_MEAN] = "mean",
    [NN_FREEZE] = "freeze",
};

static const char *const chore_names[] = {"sum gradients", "optimiser", "make filters",
                                          "all-reduce"};

void cpu_profile_mark(struct cpu_profile *profile)
{
    struct timespec now;
    if (profile->enabled && clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now) == 0)
        profile->mark = (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void cpu_profile_charge(struct cpu_profile *profile, int account, enum cpu_phase phase)
{
    double before = profile->mark;
    cpu_profile_mark(profile);
    profile->seconds[account][phase] += profile->mark - before;
}

void cpu_profile_add(struct cpu_profile *sum, const struct cpu_profile *term)
{
    for (int phase = 0; phase < CPU_PHASES; phase++) {
        sum->images[phase] += term->images[phase];
        for (int account = 0; account < CPU_ACCOUNTS; account++)
            sum->seconds[account][phase] += term->seconds[account][phase];
    }
}

/* The row of an account: that of the first operation with the same layer, or of the same kind. */
static int row_of(const struct nn_graph *graph, int account)
{
    for (int i = 0; i < account && account < graph->op_count; i++) {
        const struct nn_op *op = &graph->ops[account], *other = &graph->ops[i];
        if (op->kind == other->kind && (op->kind != NN_CONV || op->conv.layer == other->conv.layer))
            return i;
    }
    return account;
}

static const char *row_name(const struct nn_graph *graph, int row)
{
    if (row >= CPU_COLLECT)
        return chore_names[row - CPU_COLLECT];
    const struct nn_op *op = &graph->ops[row];
    return op->kind == NN_CONV ? graph->layers[op->conv.layer].name : kind_names[op->kind];
}

static void print_row(const char *name, const double times[CPU_PHASES])
{
    if (times[CPU_FORWARD] + times[CPU_BACKWARD] + times[CPU_INFERENCE] > 0)
        g_printerr("%-32s %10.1f %10.1f %10.1f\n", name, times[CPU_FORWARD], times[CPU_BACKWARD],
                   times[CPU_INFERENCE]);
}

void cpu_profile_print(const struct cpu_profile *profile, const struct nn_graph *graph,
                       const char *isa)
{
    double rows[CPU_ACCOUNTS][CPU_PHASES] = {0}, totals[CPU_PHASES] = {0};
    for (int account = 0; account < CPU_ACCOUNTS; account++)
        for (int phase = 0; phase < CPU_PHASES; phase++) {
            double time =
                1e6 * profile->seconds[account][phase] / (double)MAX(profile->images[phase], 1);
            rows[row_of(graph, account)][phase] += time;
            totals[phase] += time;
        }
    g_printerr("%s, %zu images trained on, %zu inferred\n%-32s %10s %10s %10s\n", isa,
               profile->images[CPU_FORWARD], profile->images[CPU_INFERENCE],
               "microseconds an image", "forward", "backward", "inference");
    for (int row = 0; row < CPU_ACCOUNTS; row++)
        if (row < graph->op_count || row >= CPU_COLLECT)
            print_row(row_name(graph, row), rows[row]);
    print_row("total", totals);
}
