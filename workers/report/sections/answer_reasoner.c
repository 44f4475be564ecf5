/* Which reasoner wins each rule, and whether its lead exceeds the spread over seeds. */
#include <math.h>

#include "workers/report/sections/answers.h"
#include "workers/report/sections/tables.h"

static const double least_lead = 0.0005; /* less does not show in three decimals */

struct standings {
    json_t *wins; /* from reasoners to their clear wins */
    int contests, clear, unrepeated;
    const char *ahead; /* in all the comparisons with one seed, if the same reasoner is */
    bool partial;
};

static const char *name_tied(struct sheet *sheet, const struct contest *contest)
{
    g_autoptr(GString) names = g_string_new(NULL);
    guint tied = 0;
    for (guint i = 0; i < contest->entrants->len; i++) {
        const GPtrArray *entrant = contest->entrants->pdata[i];
        if (contest->best_score.mean - estimate_of(entrant, "f1", NULL).mean < least_lead)
            g_string_append_printf(names, "%s%s", tied++ ? " = " : "",
                                   record_text(records_first(entrant), COLUMN_REASONER));
    }
    return tied > 2 && tied == contest->entrants->len ? "all"
                                                      : sheet_format(sheet, "%s", names->str);
}

static struct entry judge(struct sheet *sheet, const GPtrArray *records,
                          struct standings *standings)
{
    g_auto(Contest) contest = contest_hold(records, "f1");
    enum tone doubt = contest.complete ? TONE_FAINT : TONE_WARNING;
    const char *mark = contest.complete ? "" : " †";
    standings->partial |= !contest.complete;
    if (!contest.second)
        return (struct entry){contest.complete ? "" : "missing", .tone = doubt};
    const char *best = record_text(records_first(contest.best), COLUMN_REASONER);
    const char *second = record_text(records_first(contest.second), COLUMN_REASONER);
    double lead = contest.best_score.mean - contest.second_score.mean;
    double spread = fmax(contest.best_score.deviation, contest.second_score.deviation);
    standings->contests++;
    if (!contest.complete)
        sheet_add_note(sheet, "† Some results of that comparison are missing.");
    if (lead < least_lead)
        return (struct entry){sheet_format(sheet, "%s%s", name_tied(sheet, &contest), mark),
                              sheet_format(sheet, "tied at %.3f", contest.best_score.mean),
                              .tone = doubt};
    if (contest.best_score.count < 2 || contest.second_score.count < 2) {
        standings->ahead = standings->unrepeated++ == 0 || standings->ahead == best ? best : NULL;
        return (struct entry){sheet_format(sheet, "%s?%s", best, mark),
                              sheet_format(sheet, "%.3f over %s, one seed", lead, second),
                              .tone = doubt};
    }
    if (lead <= spread)
        return (struct entry){sheet_format(sheet, "%s ≈ %s%s", best, second, mark),
                              sheet_format(sheet, "lead %.3f, spread %.3f", lead, spread),
                              .tone = doubt};
    standings->clear++;
    json_object_set_new(standings->wins, best, json_integer(tree_int(standings->wins, best) + 1));
    return (struct entry){sheet_format(sheet, "%s%s", best, mark),
                          sheet_format(sheet, "%.3f over %s, spread %.3f", lead, second, spread),
                          .tone = contest.complete ? TONE_STRONG : TONE_WARNING};
}

static void conclude(const struct standings *standings, struct answer *answer)
{
    const char *name, *leader = NULL;
    json_t *wins;
    int most = 0, sharing = 0;
    json_object_foreach (standings->wins, name, wins) {
        int count = (int)json_integer_value(wins);
        sharing = count > most ? 1 : sharing + (count == most);
        leader = count > most ? name : leader;
        most = MAX(most, count);
    }
    int others = standings->clear - most, close = standings->contests - standings->clear;
    const char *plural = standings->contests == 1 ? "" : "s";
    GString *sentence = g_string_new(NULL);
    answer->open = sharing != 1 || 2 * most <= standings->contests;
    if (standings->contests == 0) {
        answer->verdict = g_strdup("No results yet");
        g_string_assign(sentence, "No setting has results from two reasoners.");
    } else if (!leader && standings->unrepeated > 0) {
        answer->verdict = standings->ahead ? g_strdup_printf("%s, on one seed", standings->ahead)
                                           : g_strdup("Too few seeds to tell");
        g_string_assign(sentence, "With one seed there is no spread to hold a lead against.");
    } else if (!leader) {
        answer->verdict = g_strdup("None clearly");
        g_string_printf(sentence, "In %d comparison%s, no lead exceeds the spread over seeds.",
                        standings->contests, plural);
    } else {
        answer->verdict = g_strdup(!answer->open               ? leader
                                   : close >= standings->clear ? "Mostly too close"
                                                               : "It depends");
        g_string_printf(sentence,
                        "In %d of %d comparison%s, %s leads by more than the spread over seeds.",
                        most, standings->contests, plural, leader);
        if (others > 0)
            g_string_append_printf(sentence, " Another does in %d.", others);
        if (close > 0)
            g_string_append_printf(sentence, " The other %d %s too close to call.", close,
                                   close == 1 ? "is" : "are");
    }
    answer->sentence = g_string_free(sentence, FALSE);
}

struct answer answer_reasoner(const GPtrArray *rules)
{
    g_autoptr(GPtrArray) predicted = records_where(rules, COLUMN_FACTS, "predicted");
    const GPtrArray *records = predicted->len > 0 ? predicted : rules;
    if (!(records_varying(records) & COLUMN(REASONER)))
        return (struct answer){0};
    uint64_t labels, columns = COLUMNS_OF_SETTING & ~(COLUMN(SUPERVISION) | COLUMN(REASONER));
    struct sheet *sheet = tables_start(
        "Best reasoner",
        "By mean F1 at each level. A winner leads the next by more than the larger of their "
        "standard deviations over seeds, which is a guide and no test of significance.",
        records, columns, &labels);
    g_autoptr(GPtrArray) levels = tables_add_value_headings(sheet, records, COLUMN_SUPERVISION);
    g_autoptr(GPtrArray) rows = records_split(records, columns);
    g_autoptr(json_t) wins = json_object();
    struct standings standings = {.wins = wins};
    for (guint r = 0; r < rows->len; r++) {
        g_autoptr(GPtrArray) parts = records_split(rows->pdata[r], COLUMN(SUPERVISION));
        sheet_add_labels(sheet, records_first(rows->pdata[r]), labels);
        for (guint i = 0; i < levels->len; i++) {
            const GPtrArray *part = tables_part_under(parts, levels->pdata[i], COLUMN_SUPERVISION);
            sheet_add(sheet, part ? judge(sheet, part, &standings) : (struct entry){.text = ""});
        }
    }
    struct answer answer = {"Which reasoner wins?", .partial = standings.partial, .sheet = sheet};
    conclude(&standings, &answer);
    return answer;
}
