/* Which concept's errors cost the most F1, from the scores with its true values swapped in. */
#include <math.h>
#include <string.h>

#include "workers/report/draw/bars.h"
#include "workers/report/draw/style.h"
#include "workers/report/sections/answers.h"
#include "workers/report/sections/tables.h"

enum { MOST_BARS = 12 };

static const double least_cost = 0.0005; /* less does not show in three decimals */

struct cost {
    const char *metric;
    double sum, worst;
    int settings;
    const struct record *worst_setting;
};

static int by_mean_cost(const void *left, const void *right)
{
    const struct cost *a = left, *b = right;
    double difference = b->sum / MAX(b->settings, 1) - a->sum / MAX(a->settings, 1);
    return (difference > 0) - (difference < 0);
}

/* The records of each setting's best reasoner. */
static GPtrArray *choose_best(const GPtrArray *records, bool *partial)
{
    g_autoptr(GPtrArray) settings = records_split(records, COLUMNS_OF_SETTING & ~COLUMN(REASONER));
    GPtrArray *chosen = g_ptr_array_new();
    for (guint i = 0; i < settings->len; i++) {
        g_auto(Contest) contest = contest_hold(settings->pdata[i], "f1");
        *partial |= !contest.complete;
        g_ptr_array_extend(chosen,
                           contest.best ? (GPtrArray *)contest.best : contest.entrants->pdata[0],
                           NULL, NULL);
    }
    return chosen;
}

/* The costliest first. */
static GArray *add_up(const GPtrArray *records, const GPtrArray *metrics)
{
    g_autoptr(GPtrArray) settings = records_split(records, COLUMNS_OF_SETTING);
    GArray *costs = g_array_new(FALSE, FALSE, sizeof(struct cost));
    for (guint m = 0; m < metrics->len; m++) {
        struct cost cost = {metrics->pdata[m], .worst = -INFINITY};
        for (guint i = 0; i < settings->len; i++) {
            struct estimate gain = estimate_of(settings->pdata[i], cost.metric, "f1");
            cost.sum += gain.count > 0 ? gain.mean : 0;
            cost.settings += gain.count > 0;
            if (gain.mean > cost.worst) {
                cost.worst = gain.mean;
                cost.worst_setting = records_first(settings->pdata[i]);
            }
        }
        if (cost.settings > 0)
            g_array_append_val(costs, cost);
    }
    g_array_sort(costs, by_mean_cost);
    return costs;
}

static struct bar bar_of(const struct cost *cost)
{
    return (struct bar){cost->metric + strlen(SWAPPED_PREFIX), cost->sum / cost->settings};
}

static struct drawing *draw(const GArray *costs, const GPtrArray *records, bool partial)
{
    struct bar bars[MOST_BARS];
    guint count = MIN(costs->len, MOST_BARS);
    for (guint i = 0; i < count; i++)
        bars[i] = bar_of(&g_array_index(costs, struct cost, i));
    g_autofree char *context = tables_context(records, COLUMNS_OF_SETTING);
    g_autofree char *subtitle = g_strdup_printf(
        "%sean over rules and settings; %s%s", count < costs->len ? "The costliest only. M" : "M",
        context, partial ? "; some results are missing" : "");
    return bars_draw(bars, count, 3, "F1 gained with true values",
                     style_figure(DRAWING_COLUMN, "F1 lost to each concept", subtitle));
}

struct answer answer_concept(const GPtrArray *rules)
{
    struct answer answer = {.question = "Which concept's errors cost the most F1?"};
    g_autoptr(GPtrArray) predicted = records_where(rules, COLUMN_FACTS, "predicted");
    g_autoptr(GPtrArray) best = choose_best(predicted, &answer.partial);
    g_autoptr(GPtrArray) metrics = records_metrics(best, SWAPPED_PREFIX);
    g_autoptr(GArray) costs = add_up(best, metrics);
    if (costs->len == 0)
        return (struct answer){0};
    const struct cost *costliest = &g_array_index(costs, struct cost, 0);
    struct bar top = bar_of(costliest);
    g_autofree char *where = record_describe(
        costliest->worst_setting, records_varying(best) & COLUMNS_OF_SETTING & ~COLUMN(REASONER));
    answer.open = top.value < least_cost;
    answer.verdict = g_strdup(answer.open ? "None" : top.name);
    answer.sentence =
        answer.open ? g_strdup("No single concept's true values would add 0.001 on average.")
        : *where    ? g_strdup_printf("Its true values would add %.3f on average, and as much as "
                                         "%.3f (%s).",
                                      top.value, costliest->worst, where)
                    : g_strdup_printf("Its true values would add %.3f.", top.value);
    answer.sheet = tables_by_metric("F1 lost to each concept",
                                    SWAPPED_MEANING " Each row is for its best reasoner.", best,
                                    metrics, strlen(SWAPPED_PREFIX), "f1");
    answer.figure = draw(costs, best, answer.partial);
    return answer;
}
