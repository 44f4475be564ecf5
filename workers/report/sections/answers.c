#include "workers/report/sections/answers.h"

#include "workers/report/sections/tables.h"

enum { MOST_RULE_CARDS = 3 };

static struct answer answer_transfer(const GPtrArray *records)
{
    g_autoptr(GPtrArray) settings = records_split(records, COLUMNS_OF_SETTING);
    const GPtrArray *best = NULL;
    struct estimate highest = {0};
    bool partial = false;
    for (guint i = 0; i < settings->len; i++) {
        struct estimate score = estimate_of(settings->pdata[i], "h_mean", NULL);
        partial |= score.missing > 0;
        if (score.count > 0 && (!best || score.mean > highest.mean)) {
            best = settings->pdata[i];
            highest = score;
        }
    }
    if (!best)
        return (struct answer){0};
    g_autofree char *context = tables_context(best, COLUMNS_OF_SETTING & ~COLUMN(STAGE));
    return (struct answer){
        "How well does it transfer?", g_strdup_printf("%.3f", highest.mean),
        g_strdup_printf("The best harmonic mean of accuracy in domain (%.3f) and zero-shot (%.3f): "
                        "%s.",
                        estimate_of(best, "accuracy.in_domain", NULL).mean,
                        estimate_of(best, "accuracy.zero_shot", NULL).mean, context),
        .partial = partial};
}

static void write_card(struct page *page, const struct answer *answer)
{
    page_printf(page,
                "<div class=\"card answer%s\"><h3>%s</h3><strong>%s</strong><p>%s%s</p></div>\n",
                answer->wordy  ? " wordy"
                : answer->open ? " open"
                               : "",
                answer->question, answer->verdict, answer->sentence,
                answer->partial ? " Some results are missing, so this may change." : "");
}

static void write_details(struct page *page, struct answer *answer)
{
    if (answer->figure)
        page_open(page, "illustrated", NULL);
    if (answer->sheet)
        page_sheet(page, answer->sheet);
    if (answer->figure) {
        page_figure(page, "F1 lost on average to each concept", answer->figure, NULL);
        page_close(page);
    }
    g_free(answer->verdict);
    g_free(answer->sentence);
}

/* With fewer than two levels, the rules themselves are what a run was made for. */
static bool compares_levels(const GPtrArray *rules)
{
    g_autoptr(GPtrArray) predicted = records_having(rules, COLUMN_SUPERVISION, true);
    return rules->len == 0 || records_varying(predicted) & COLUMN(SUPERVISION);
}

static void write_rule_cards(struct page *page, const GPtrArray *rules)
{
    g_autoptr(GPtrArray) each = records_split(rules, COLUMN(DATASET) | COLUMN(RULE));
    page_open(page, "answers", NULL);
    for (guint i = 0; i < MIN(each->len, MOST_RULE_CARDS); i++) {
        struct answer answer = answer_rule(each->pdata[i]);
        if (answer.question)
            write_card(page, &answer);
        write_details(page, &answer);
    }
    page_close(page);
}

void section_answers(struct page *page, const struct material *material)
{
    g_autoptr(GPtrArray) rules = merged_records(material->merged, "reason");
    g_autoptr(GPtrArray) all_scores = merged_records(material->merged, "score");
    g_autoptr(GPtrArray) scores = records_having(all_scores, COLUMN_TARGET, false);
    g_autoptr(GPtrArray) transfers = merged_records(material->merged, "transfer");
    g_autoptr(GPtrArray) explained = merged_records(material->merged, "explain");
    bool by_level = compares_levels(rules);
    struct answer answers[] = {by_level ? answer_labels(rules, scores, material->target)
                                        : (struct answer){0},
                               answer_reasoner(rules),
                               answer_concept(rules),
                               answer_transfer(transfers),
                               answer_chains(explained),
                               answer_correction(explained)};
    section_warnings(page, material);
    if (!by_level)
        write_rule_cards(page, rules);
    page_open(page, "answers", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(answers); i++)
        if (answers[i].question)
            write_card(page, &answers[i]);
    page_close(page);
    page_open(page, "beside", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(answers); i++)
        write_details(page, &answers[i]);
    page_close(page);
}
