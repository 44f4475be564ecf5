/* What the rule is: the first reasoner's commonest one, in the first setting. */
#include "workers/report/sections/answers.h"
#include "workers/report/sections/tables.h"
#include "workers/report/sections/theories.h"

enum { MOST_CHARACTERS = 160 };

static GPtrArray *first_setting(const GPtrArray *records, const char *facts)
{
    g_autoptr(GPtrArray) chosen = records_where(records, COLUMN_FACTS, facts);
    g_autoptr(GPtrArray) settings = records_split(chosen, COLUMNS_OF_SETTING);
    return settings->len > 0 ? g_ptr_array_ref(settings->pdata[0]) : NULL;
}

struct answer answer_rule(const GPtrArray *records)
{
    g_autoptr(GPtrArray) predicted = first_setting(records, "predicted");
    g_autoptr(GPtrArray) truth = first_setting(records, "truth");
    const GPtrArray *seeds = predicted ? predicted : truth;
    g_autoptr(GPtrArray) theories = seeds ? theories_gather(seeds) : NULL;
    if (!theories || theories->len == 0)
        return (struct answer){0};
    const GPtrArray *commonest = theories->pdata[0];
    g_autofree char *context =
        tables_context(seeds, COLUMNS_OF_SETTING & ~(COLUMN(DATASET) | COLUMN(RULE)));
    GString *sentence = g_string_new(NULL);
    g_string_printf(sentence, "For %s, F1 is %.3f", record_text(records_first(seeds), COLUMN_RULE),
                    estimate_of(commonest, "f1", NULL).mean);
    if (predicted)
        g_string_append_printf(sentence, " from images and %.3f from their true facts",
                               estimate_of(commonest, "rule_f1", NULL).mean);
    g_string_append_printf(sentence, " (%s).", context);
    if (seeds->len > 1)
        g_string_append_printf(sentence, " %u of %u seeds learned it.", commonest->len, seeds->len);
    g_autofree char *text = theory_text(commonest);
    return (struct answer){"What is the rule?", theory_abridge(text, MOST_CHARACTERS),
                           g_string_free(sentence, FALSE), .wordy = true,
                           .partial = estimate_of(seeds, "f1", NULL).missing > 0};
}
