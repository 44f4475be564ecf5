#include "workers/reasoners/ilp/learn.h"

#include "workers/reasoners/ilp/diagnose.h"
#include "workers/reasoners/ilp/listing.h"

#define UNDEFINED_LISTED 10

/* A query that raises an error or runs into the limit does not hold. */
static uint64_t *run_on_prolog(const struct language *language, const char *listing, GError **error)
{
    const struct task *task = language->task;
    const struct prolog *prolog = language->background.prolog;
    if (!prolog->load(listing, error))
        return NULL;
    uint64_t *holding = g_new0(uint64_t, bits_words(task->example_count));
    g_autoptr(GArray) answers = g_array_new(false, false, sizeof(term_id));
    for (uint32_t i = 0; i < task->example_count; i++) {
        g_array_set_size(answers, 0);
        if (prolog->call(task->bias->head.name, task->bias->head.arity, task_example(task, i),
                         answers) &&
            answers->len > 0)
            bits_set(holding, i);
    }
    return holding;
}

static void write_scores(GString *out, struct score score, uint32_t size, bool noisy)
{
    uint32_t covered = score.true_positives + score.false_positives;
    if (covered)
        g_string_append_printf(out, "%% Precision:%.2f", (double)score.true_positives / covered);
    else
        g_string_append(out, "% Precision:n/a");
    g_string_append_printf(out, " Recall:%.2f TP:%u FN:%u TN:%u FP:%u Size:%u",
                           (double)score.true_positives /
                               (score.true_positives + score.false_negatives),
                           score.true_positives, score.false_negatives, score.true_negatives,
                           score.false_positives, size);
    if (noisy)
        g_string_append_printf(out, " MDL:%u",
                               size + score.false_negatives + score.false_positives);
    g_string_append_c(out, '\n');
}

static const char *verdict(enum search_end end, const struct search_options *options, bool perfect)
{
    if (end == SEARCH_STOPPED)
        return options->stop->interrupted
                   ? "Not proved optimal: the best so far when interrupted."
                   : "Not proved optimal: the best so far when time ran out.";
    if (end == SEARCH_TOO_LARGE)
        return "Not proved optimal: the proof would take too much memory. Tighter bounds help.";
    if (end == SEARCH_OPTIMAL_THRIFTY)
        return "Proved optimal among programs whose every rule would lower the MDL by itself.";
    if (options->noisy)
        return "Proved optimal: no program within the bias has a lower MDL.";
    return perfect
               ? "Proved optimal: no smaller program within the bias fits the examples."
               : "No solution: no program within the bias covers more positives and no negative.";
}

static void write_undefined(GString *out, const struct language *language)
{
    const GPtrArray *undefined = language->undefined;
    for (guint i = 0; i < MIN(undefined->len, UNDEFINED_LISTED); i++) {
        const struct declaration *declared = undefined->pdata[i];
        g_string_append(out, i ? ", " : "% Not used, since bk.pl does not define them: ");
        term_write(out, language->task->terms, declared->name);
        g_string_append_printf(out, "/%u", declared->arity);
    }
    if (undefined->len > UNDEFINED_LISTED)
        g_string_append_printf(out, " and %u more", undefined->len - UNDEFINED_LISTED);
    g_string_append(out, undefined->len ? ".\n" : "");
}

static bool write_up(GString *out, const struct language *language,
                     const struct search_options *options, struct search_result result,
                     GError **error)
{
    const struct task *task = language->task;
    g_autofree uint64_t *expected = hypothesis_run(result.hypothesis, language, NULL);
    g_autoptr(GString) listing = g_string_new(NULL);
    listing_write(listing, language, result.hypothesis);
    g_autofree uint64_t *by_prolog =
        language->computed ? run_on_prolog(language, listing->str, error) : NULL;
    if (language->computed && !by_prolog)
        return false;
    const uint64_t *holding = by_prolog ? by_prolog : expected;
    struct score score = hypothesis_score(task, holding, NULL);
    write_scores(out, score, result.hypothesis->size, options->noisy);

    bool agreed = memcmp(holding, expected, bits_words(task->example_count) * sizeof *holding) == 0;
    g_string_append_printf(out, "%% %s\n",
                           agreed
                               ? verdict(result.end, options, score.false_negatives == 0)
                               : "Not proved optimal: Prolog's answers, counted above, differ from "
                                 "the search's. The background may have side effects.");
    if (agreed && !options->noisy && result.end == SEARCH_OPTIMAL && score.false_negatives > 0) {
        uint32_t missed = 0;
        while (bits_test(holding, missed))
            missed++;
        g_string_append(out, "% ");
        diagnose_positive(out, language, options, missed);
        g_string_append_c(out, '\n');
    }
    write_undefined(out, language);
    g_string_append(out, listing->str);
    return true;
}

bool ilp_learn(const struct task *task, struct language_options extensions,
               const struct search_options *options, GString *out, GError **error)
{
    if (task_find(task, term_atom(task->terms, "::"), 2))
        return error_input(error, "%s: has probabilistic facts; use --extended",
                           task->background_path);
    struct language *language = language_create(task, extensions, options->stop, error);
    if (!language)
        return false;
    struct search_result result = ilp_search(language, options);
    bool written = write_up(out, language, options, result, error);
    hypothesis_destroy(result.hypothesis);
    language_destroy(language);
    return written;
}
