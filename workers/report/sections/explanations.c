/* What `groundwork explain` found: each method's scores, intervention curves and some chains. */
#include "workers/report/sections/answers.h"
#include "workers/report/sections/chains.h"
#include "workers/report/sections/interventions.h"
#include "workers/report/sections/tables.h"

/* The columns in which the tasks differ. Each task has a record for every method and kind of facts.
 */
#define OF_A_TASK (~(COLUMN(FACTS) | COLUMN(REASONER)))

/* Whether its predicted facts are annotations with random errors, which stand in for a model. */
static bool is_corrupted(const struct record *record)
{
    return record_number(record, "corrupt") > 0;
}

/* NeRD's records in the first setting: on predicted facts, if it has such. */
static GPtrArray *choose_nerd(const GPtrArray *records)
{
    g_autoptr(GPtrArray) nerd = records_where(records, COLUMN_REASONER, "nerd");
    g_autoptr(GPtrArray) predicted = records_where(nerd, COLUMN_FACTS, "predicted");
    g_autoptr(GPtrArray) settings =
        records_split(predicted->len ? predicted : nerd, COLUMNS_OF_SETTING);
    return settings->len > 0 ? g_ptr_array_ref(settings->pdata[0]) : NULL;
}

struct answer answer_chains(const GPtrArray *records)
{
    g_autoptr(GPtrArray) nerd = choose_nerd(records);
    struct estimate concepts = nerd ? estimate_of(nerd, "concepts", NULL) : (struct estimate){0};
    if (concepts.count == 0)
        return (struct answer){0};
    g_autofree char *context = tables_context(nerd, COLUMNS_OF_SETTING & ~COLUMN(REASONER));
    return (struct answer){
        "How short are NeRD's chains?", g_strdup_printf("%.1f concepts a case", concepts.mean),
        g_strdup_printf(
            "They diagnose the test cases with an accuracy of %.3f and an F1 of %.3f (%s%s).",
            estimate_of(nerd, "accuracy", NULL).mean, estimate_of(nerd, "f1", NULL).mean, context,
            is_corrupted(records_first(nerd)) ? ", with simulated errors" : ""),
        .partial = concepts.missing > 0};
}

struct answer answer_correction(const GPtrArray *records)
{
    g_autoptr(GPtrArray) nerd = choose_nerd(records);
    struct estimate gain = nerd ? estimate_of(nerd, "corrected.gain", NULL) : (struct estimate){0};
    if (gain.count == 0)
        return (struct answer){0};
    return (struct answer){
        "What does correcting them gain?", g_strdup_printf("%+.3f accuracy", gain.mean),
        g_strdup_printf("If the wrong cases are known, %.1f corrections to each edited case bring "
                        "the accuracy to %.3f.",
                        estimate_of(nerd, "corrected.edits", NULL).mean,
                        estimate_of(nerd, "corrected.accuracy", NULL).mean),
        .partial = gain.missing > 0};
}

static void write_setting(struct page *page, const GPtrArray *seeds, const char *setting)
{
    g_autofree char *context =
        g_strconcat(setting, is_corrupted(records_first(seeds)) ? ", simulated errors" : "", NULL);
    interventions_write(page, seeds, context);
    for (guint i = 0; i < seeds->len; i++) {
        const struct outcome *outcome = ((const struct record *)seeds->pdata[i])->outcome;
        g_autofree char *folder = outcome_path(outcome, ".");
        if (outcome->state == OUTCOME_DONE) {
            chains_write(page, folder, record_text(seeds->pdata[i], COLUMN_SEED));
            return;
        }
    }
}

void section_explanations(struct page *page, const struct material *material)
{
    g_autoptr(GPtrArray) records = merged_records(material->merged, "explain");
    g_autoptr(GPtrArray) tasks = records_split(records, OF_A_TASK);
    g_autoptr(GPtrArray) bare = g_ptr_array_new_with_free_func(g_free);
    bool corrupted = false;
    for (guint i = 0; i < tasks->len; i++) {
        struct record *task = g_memdup2(records_first(tasks->pdata[i]), sizeof *task);
        task->cells[COLUMN_FACTS] = task->cells[COLUMN_REASONER] = NULL;
        corrupted |= is_corrupted(task);
        g_ptr_array_add(bare, task);
    }
    tables_of_all_metrics(page, "Explanations", records,
                          corrupted
                              ? "Where the setting corrupt is above 0, predicted facts are the "
                                "annotations with random errors, which stand in for a model's."
                              : NULL);
    tables_each_setting(page, bare, write_setting);
}
