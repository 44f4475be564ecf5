/* How few labels reach a given score: of each rule or, without rules, of each concept. */
#include <math.h>
#include <string.h>

#include "workers/report/sections/answers.h"
#include "workers/report/sections/tables.h"

#define SWEPT_WITHIN (COLUMN(SUPERVISION) | COLUMN(REASONER))

enum { ROUND_THRESHOLDS = 4 };

/* What the best reasoner scores at one level. */
struct rung {
    const struct cell *level;
    const char *reasoner;
    double mean; /* NaN without results */
    bool complete;
};

struct question {
    const char *measure; /* for people */
    double target, thresholds[ROUND_THRESHOLDS + 1];
    int threshold_count;
    struct sheet *sheet;
    uint64_t labels;
    int subjects, reached;
    const struct cell *needed, *lowest_tried; /* the first is the most that any subject needs */
    const char *weakest;
    double weakest_score;
    bool partial, compares;
};

static GArray *climb(const GPtrArray *records, const char *metric)
{
    g_autoptr(GPtrArray) levels = records_split(records, COLUMN(SUPERVISION));
    GArray *ladder = g_array_new(FALSE, FALSE, sizeof(struct rung));
    for (guint i = 0; i < levels->len; i++) {
        g_auto(Contest) contest = contest_hold(levels->pdata[i], metric);
        struct rung rung = {records_first(levels->pdata[i])->cells[COLUMN_SUPERVISION],
                            contest.best ? record_text(records_first(contest.best), COLUMN_REASONER)
                                         : "",
                            contest.best ? contest.best_score.mean : NAN, contest.complete};
        g_array_append_val(ladder, rung);
    }
    return ladder;
}

/* The lowest rung that reaches `threshold`, or NULL. *partial is set if a missing result could make
 * it another. */
static const struct rung *first_reaching(const GArray *ladder, double threshold, bool *partial)
{
    for (guint i = 0; i < ladder->len; i++) {
        const struct rung *rung = &g_array_index(ladder, struct rung, i);
        *partial |= !rung->complete;
        if (rung->mean >= threshold - 1e-9)
            return rung;
    }
    return NULL;
}

static void add_thresholds(const struct question *question, const GArray *ladder, double best)
{
    struct sheet *sheet = question->sheet;
    int decimals = 3;
    for (int i = 0; i < question->threshold_count; i++) {
        bool partial = false;
        const struct rung *rung = first_reaching(ladder, question->thresholds[i], &partial);
        const char *text = rung ? rung->level->text : isnan(best) ? "missing" : "not reached";
        sheet_add(sheet, (struct entry){
                             sheet_format(sheet, "%s%s", text, partial && !isnan(best) ? " †" : ""),
                             rung ? sheet_format(sheet, "%.3f%s%s", rung->mean,
                                                 *rung->reasoner ? " by " : "", rung->reasoner)
                                  : NULL,
                             .tone = partial                                       ? TONE_WARNING
                                     : !rung                                       ? TONE_FAINT
                                     : question->thresholds[i] == question->target ? TONE_STRONG
                                                                                   : TONE_PLAIN});
        if (!rung && best > question->thresholds[i] - 0.0005) /* it would be rounded up to it */
            decimals = 5;
        if (partial && !isnan(best))
            sheet_add_note(sheet, "† Some results up to that level are missing.");
    }
    sheet_add_text(sheet, isnan(best) ? "" : sheet_format(sheet, "%.*f", decimals, best));
}

/* A subject is a rule or a concept. It needs the fewest labels with which any setting reaches the
 * target. */
static void ask_about(struct question *question, const char *subject, const GPtrArray *records,
                      const char *metric)
{
    g_autoptr(GPtrArray) rows = records_split(records, COLUMNS_OF_SETTING & ~SWEPT_WITHIN);
    const struct cell *needed = NULL;
    double highest = NAN;
    for (guint r = 0; r < rows->len; r++) {
        g_autoptr(GArray) ladder = climb(rows->pdata[r], metric);
        const struct cell *first = g_array_index(ladder, struct rung, 0).level;
        const struct rung *rung = first_reaching(ladder, question->target, &question->partial);
        double best = NAN;
        bool complete = true;
        for (guint i = 0; i < ladder->len; i++) {
            best = fmax(best, g_array_index(ladder, struct rung, i).mean);
            complete &= g_array_index(ladder, struct rung, i).complete;
        }
        if (complete && isnan(best)) /* a concept of another data set */
            continue;
        if (!records_first(records)->cells[COLUMN_RULE])
            sheet_add_text(question->sheet, subject);
        sheet_add_labels(question->sheet, records_first(rows->pdata[r]), question->labels);
        add_thresholds(question, ladder, best);
        highest = fmax(highest, best);
        if (rung && (!needed || rung->level->rank < needed->rank))
            needed = rung->level;
        if (!question->lowest_tried || first->rank < question->lowest_tried->rank)
            question->lowest_tried = first;
    }
    question->compares |= rows->len > 1;
    question->subjects++;
    question->reached += needed != NULL;
    if (needed && (!question->needed || needed->rank > question->needed->rank))
        question->needed = needed;
    if (!needed && !isnan(highest) && (!question->weakest || highest < question->weakest_score)) {
        question->weakest = subject;
        question->weakest_score = highest;
    }
}

static double highest_value(const GPtrArray *records, const GPtrArray *metrics)
{
    double highest = NAN;
    for (guint i = 0; i < records->len; i++)
        for (guint m = 0; m < metrics->len; m++)
            highest = fmax(highest, outcome_measure(((struct record *)records->pdata[i])->outcome,
                                                    metrics->pdata[m]));
    return highest;
}

/* The highest round marks that any result comes near, and the target in its place among them. */
static void choose_thresholds(struct question *question, double highest)
{
    static const double marks[] = {0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99};
    size_t end = G_N_ELEMENTS(marks);
    while (end > ROUND_THRESHOLDS && highest < marks[end - 1] - 0.05)
        end--;
    double last = -INFINITY;
    for (size_t i = end - ROUND_THRESHOLDS; i <= end; i++) {
        double mark = i < end ? marks[i] : INFINITY;
        if (question->target > last && question->target < mark)
            question->thresholds[question->threshold_count++] = question->target;
        if (i < end)
            question->thresholds[question->threshold_count++] = last = mark;
    }
}

static void start_table(struct question *question, const GPtrArray *records, bool of_rules)
{
    struct sheet *sheet = question->sheet = tables_start(
        "Labels needed",
        of_rules ? "The lowest level tried at which the best reasoner's mean F1 reaches each mark. "
                   "A level counts the images whose concepts are labelled, and not the reasoner's "
                   "examples."
                 : "The lowest level tried at which the mean accuracy reaches each mark.",
        records, COLUMNS_OF_SETTING & ~SWEPT_WITHIN, &question->labels);
    g_autoptr(GPtrArray) chosen = records_where(records, COLUMN_MODEL, "auto");
    if (chosen->len > 0)
        sheet_add_note(
            sheet,
            "The model auto also uses the labels of its validation images, which no level counts.");
    if (!of_rules) {
        g_ptr_array_insert(sheet->headings, 0, g_strdup("concept"));
        sheet->labels++;
    }
    for (int i = 0; i < question->threshold_count; i++)
        sheet_add_heading(
            sheet, sheet_format(sheet, "%s ≥ %g", question->measure, question->thresholds[i]));
    sheet_add_heading(sheet, "highest");
}

static void conclude(const struct question *question, const char *noun, struct answer *answer)
{
    const struct cell *needed = question->needed;
    GString *sentence = g_string_new(NULL);
    answer->open = question->reached < question->subjects;
    if (!needed) {
        answer->verdict = g_strdup(question->weakest ? "Not reached" : "No results yet");
        g_string_printf(sentence, "No %s reaches it.", noun);
    } else {
        g_autofree char *amount = needed->labelled > 0
                                      ? g_strdup_printf("%.0f labelled image%s", needed->labelled,
                                                        needed->labelled > 1 ? "s" : "")
                                      : g_strdup_printf("%s of the images", needed->text);
        answer->verdict = g_steal_pointer(&amount);
        g_string_printf(sentence, "The level %s is enough for ", needed->text);
        if (answer->open)
            g_string_append_printf(sentence, "%d of the %d %ss", question->reached,
                                   question->subjects, noun);
        else if (question->subjects > 1)
            g_string_append_printf(sentence, "%s %ss", question->subjects == 2 ? "both" : "all the",
                                   noun);
        else
            g_string_append_printf(sentence, "the %s", noun);
        g_string_append(sentence, question->compares ? ", each in its best setting." : ".");
        if (needed == question->lowest_tried)
            g_string_append(sentence, " No lower level was tried.");
    }
    if (question->weakest)
        g_string_append_printf(sentence,
                               question->subjects > 1
                                   ? " The hardest, %s, gets no further than %.3f."
                                   : " %s gets no further than %.3f.",
                               question->weakest, question->weakest_score);
    answer->sentence = g_string_free(sentence, FALSE);
}

struct answer answer_labels(const GPtrArray *rules, const GPtrArray *scores, double target)
{
    g_autoptr(GPtrArray) predicted = records_having(rules, COLUMN_SUPERVISION, true);
    g_autoptr(GPtrArray) models = records_having(scores, COLUMN_SUPERVISION, true);
    g_autoptr(GPtrArray) by_rule = records_split(predicted, COLUMN(DATASET) | COLUMN(RULE));
    g_autoptr(GPtrArray) concepts = scores_accuracies(models, false);
    bool of_rules = by_rule->len > 0;
    if (!of_rules && concepts->len == 0)
        return (struct answer){0};
    struct question question = {of_rules ? "F1" : "accuracy", .target = target};
    g_autoptr(GPtrArray) f1 = records_metrics(predicted, "f1");
    choose_thresholds(&question,
                      of_rules ? highest_value(predicted, f1) : highest_value(models, concepts));
    start_table(&question, of_rules ? predicted : models, of_rules);
    for (guint i = 0; i < by_rule->len; i++)
        ask_about(&question, record_text(records_first(by_rule->pdata[i]), COLUMN_RULE),
                  by_rule->pdata[i], "f1");
    for (guint i = 0; !of_rules && i < concepts->len; i++)
        ask_about(&question, strchr(concepts->pdata[i], '.') + 1, models, concepts->pdata[i]);
    struct answer answer = {
        sheet_format(question.sheet, "How few labels reach an %s of %g?", question.measure, target),
        .partial = question.partial, .sheet = question.sheet};
    conclude(&question, of_rules ? "rule" : "concept", &answer);
    return answer;
}
