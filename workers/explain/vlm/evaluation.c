/* One round of questions gives each case a chain. A second has the model go on from those that had
 * to be corrected. */
#include "workers/explain/vlm/evaluation.h"

#include <math.h>
#include <stdio.h>

#include "base/file.h"
#include "workers/explain/cases/casebook.h"
#include "workers/explain/scores/intervention.h"
#include "workers/explain/vlm/reply.h"

/* `questions` and `answers` run in parallel. The other arrays have an entry for every case. */
struct round {
    const struct cases *cases;
    GArray *questions;
    struct answer *answers;
    struct chain *chains;
    int *edits;
};

static struct round round_start(const struct cases *cases)
{
    return (struct round){cases, g_array_new(FALSE, FALSE, sizeof(struct question)), NULL,
                          g_new0(struct chain, cases->count), g_new0(int, cases->count)};
}

static void round_clear(struct round *round)
{
    for (guint i = 0; round->answers && i < round->questions->len; i++)
        answer_clear(&round->answers[i]);
    for (size_t i = 0; i < round->cases->count; i++)
        chain_clear(&round->chains[i]);
    g_array_unref(round->questions);
    g_free(round->answers);
    g_free(round->chains);
    g_free(round->edits);
}

typedef struct round Round;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Round, round_clear)

/* With `goes_on`, the model starts from the chain that the round has for the case. */
static void round_add(struct round *round, size_t index, bool goes_on)
{
    struct question question = {index, goes_on ? &round->chains[index] : NULL};
    g_array_append_val(round->questions, question);
}

static size_t round_case(const struct round *round, guint item)
{
    return g_array_index(round->questions, struct question, item).index;
}

static bool round_ask(struct round *round, const struct inquiry *inquiry, GError **error)
{
    const struct question *questions = (const struct question *)round->questions->data;
    round->answers = g_new0(struct answer, round->questions->len);
    if (!inquiry_ask(inquiry, questions, round->answers, round->questions->len, error))
        return false;
    g_autoptr(ReplyReader) reader = reply_reader_create(round->cases->lexicon);
    guint reused = 0;
    for (guint i = 0; i < round->questions->len; i++) {
        const struct completion *completion = &round->answers[i].completion;
        struct chain *chain = &round->chains[questions[i].index];
        g_auto(Chain) read =
            reply_read(reader, completion->text ? completion->text : "", completion->cut);
        if (!questions[i].given)
            *chain = chain_copy(&read);
        chain->diagnosis = read.diagnosis;
        reused += round->answers[i].reused;
    }
    if (reused)
        g_printerr("%u of %u answers are from an earlier run\n", reused, round->questions->len);
    return true;
}

static void set_metric(json_t *metrics, const char *prefix, const char *name, double value)
{
    g_autofree char *key = g_strconcat(prefix, name, NULL);
    if (isfinite(value))
        json_object_set_new(metrics, key, json_real(value));
}

static const char *status_of(const struct round *round, guint item)
{
    return round->answers[item].failure                           ? "unanswered"
           : round->chains[round_case(round, item)].diagnosis < 0 ? "unparsable"
                                                                  : "answered";
}

static void count_troubles(const struct round *round, const char *prefix, json_t *metrics)
{
    static const char *const names[] = {"unanswered", "unparsable", "cut", "timeouts", "retries"};
    int counts[G_N_ELEMENTS(names)] = {0};
    for (guint i = 0; i < round->questions->len; i++) {
        const struct completion *completion = &round->answers[i].completion;
        const int own[] = {g_str_equal(status_of(round, i), names[0]),
                           g_str_equal(status_of(round, i), names[1]), completion->cut,
                           completion->timeouts, completion->retries};
        for (size_t kind = 0; kind < G_N_ELEMENTS(names); kind++)
            counts[kind] += own[kind];
    }
    for (size_t kind = 0; kind < G_N_ELEMENTS(names); kind++)
        set_metric(metrics, prefix, names[kind], counts[kind]);
}

/* Puts the annotation in place of each false statement. Returns the edits, one at most a group. */
static int correct(const struct lexicon *lexicon, const struct chain *chain, const int8_t *truth,
                   struct chain *corrected)
{
    bool edited[LEXICON_MAX_CONCEPTS] = {false}, told[LEXICON_MAX_CONCEPTS] = {false};
    int edits = 0;
    for (int i = 0; i < chain->count; i++) {
        struct statement statement = chain->statements[i];
        int group = lexicon->terms[statement.term].first;
        if (truth[statement.term] == FINDING_UNKNOWN) {
            chain_append(corrected, statement.term, statement.present);
        } else if (intervention_check(lexicon, statement, truth, corrected)) {
            edits += !edited[group];
            edited[group] = true;
        }
        int term = corrected->statements[corrected->count - 1].term;
        if (told[term])
            chain_remove(corrected, corrected->count - 1);
        told[term] = true;
    }
    return edits;
}

static void plan_corrections(const struct round *first, struct round *second)
{
    for (guint i = 0; i < first->questions->len; i++) {
        size_t index = round_case(first, i);
        second->edits[index] = correct(first->cases->lexicon, &first->chains[index],
                                       cases_findings(first->cases, index), &second->chains[index]);
        if (second->edits[index] > 0)
            round_add(second, index, true);
    }
}

/* The paper's protocol leaves alone the cases whose diagnosis was right. */
static void score_protocol(const struct round *first, const struct round *second,
                           const GArray *which, enum protocol protocol, json_t *metrics)
{
    const struct cases *cases = first->cases;
    g_autofree int *diagnoses = g_new(int, cases->count);
    int edited = 0, edits = 0;
    for (guint i = 0; i < which->len; i++) {
        size_t index = round_case(first, i);
        bool wrong = first->chains[index].diagnosis != cases->entries[index].label;
        bool taken = second->edits[index] > 0 && (wrong || protocol == PROTOCOL_ALL_CASES);
        diagnoses[index] = (taken ? second : first)->chains[index].diagnosis;
        edited += taken;
        edits += taken ? second->edits[index] : 0;
    }
    struct scores scores = scores_of_diagnoses(cases, which, diagnoses);
    const char *prefix = protocol == PROTOCOL_WRONG_CASES ? "corrected." : "all_corrected.";
    double before = json_real_value(json_object_get(metrics, score_names[SCORE_ACCURACY]));
    set_metric(metrics, prefix, "accuracy", scores.values[SCORE_ACCURACY]);
    set_metric(metrics, prefix, "f1", scores.values[SCORE_F1]);
    set_metric(metrics, prefix, "gain", scores.values[SCORE_ACCURACY] - before);
    set_metric(metrics, prefix, "cases", edited);
    set_metric(metrics, prefix, "edits", edited ? (double)edits / edited : NAN);
}

static json_t *describe(const struct round *round, guint item, json_t *line)
{
    const struct answer *answer = &round->answers[item];
    chain_to_json(&round->chains[round_case(round, item)], round->cases->lexicon, line);
    json_object_update_new(line,
                           json_pack("{ss ss? ss*}", "status", status_of(round, item), "reply",
                                     answer->completion.text, "failure", answer->failure));
    return line;
}

static bool write_file(const char *folder, const char *name, const GString *text, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return file_write(path, text->str, text->len, error);
}

static bool write_chains(const struct round *first, const struct round *second, const char *folder,
                         GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0, next = 0; i < first->questions->len; i++) {
        size_t index = round_case(first, i);
        const struct case_entry *entry = &first->cases->entries[index];
        g_autoptr(json_t) line = describe(first, i,
                                          json_pack("{ss ss ss}", "id", entry->id, "split",
                                                    dataset_part_names[entry->split], "label",
                                                    first->cases->lexicon->classes[entry->label]));
        if (second->edits[index] > 0)
            json_object_set_new(
                line, "corrected",
                describe(second, next++, json_pack("{si}", "edits", second->edits[index])));
        g_autofree char *written = json_dumps(line, JSON_COMPACT);
        g_string_append_printf(text, "%s\n", written);
    }
    return write_file(folder, CASEBOOK_CHAINS, text, error);
}

static bool write_metrics(const struct evaluation *evaluation, json_t *metrics, GError **error)
{
    g_autoptr(GString) text = g_string_new("method,facts,split,metric,value\n");
    const char *name;
    json_t *value;
    json_object_foreach (metrics, name, value)
        g_string_append_printf(text, "vlm,predicted,%s,%s,%.6g\n",
                               dataset_part_names[evaluation->split], name, json_real_value(value));
    return write_file(evaluation->folder, EVALUATION_METRICS, text, error);
}

static GArray *choose_cases(const struct evaluation *evaluation)
{
    GArray *which = cases_labelled(evaluation->inquiry->cases, evaluation->split);
    size_t count = evaluation->limit ? MIN(evaluation->limit, which->len) : which->len;
    for (size_t i = 0; i < count; i++)
        g_array_index(which, uint32_t, i) = g_array_index(which, uint32_t, i * which->len / count);
    return g_array_set_size(which, (guint)count);
}

json_t *evaluation_run(const struct evaluation *evaluation, GError **error)
{
    const struct cases *cases = evaluation->inquiry->cases;
    g_autoptr(GArray) which = choose_cases(evaluation);
    if (which->len == 0) {
        error_input(error, "no case of the split '%s' has a label",
                    dataset_part_names[evaluation->split]);
        return NULL;
    }
    g_auto(Round) first = round_start(cases), second = round_start(cases);
    for (guint i = 0; i < which->len; i++)
        round_add(&first, g_array_index(which, uint32_t, i), false);
    if (!round_ask(&first, evaluation->inquiry, error))
        return NULL;
    g_autoptr(json_t) metrics = json_pack("{sf}", "cases", (double)which->len);
    struct scores scores = scores_of_chains(cases, which, first.chains, evaluation->rules);
    for (int i = 0; i < SCORES; i++)
        set_metric(metrics, "", score_names[i], scores.values[i]);
    count_troubles(&first, "", metrics);
    if (evaluation->intervene) {
        plan_corrections(&first, &second);
        if (!round_ask(&second, evaluation->inquiry, error))
            return NULL;
        for (enum protocol protocol = 0; protocol < PROTOCOLS; protocol++)
            score_protocol(&first, &second, which, protocol, metrics);
        count_troubles(&second, "all_corrected.", metrics);
    }
    return write_chains(&first, &second, evaluation->folder, error) &&
                   write_metrics(evaluation, metrics, error)
               ? g_steal_pointer(&metrics)
               : NULL;
}

bool evaluation_check_whole(const json_t *metrics, const char *folder, GError **error)
{
    double count = json_real_value(json_object_get(metrics, "unanswered")) +
                   json_real_value(json_object_get(metrics, "all_corrected.unanswered"));
    return count == 0 ||
           error_failed(
               error,
               "%.0f of the questions got no answer, and count as wrong; %s/" CASEBOOK_CHAINS
               " says why, and the same command asks only those again",
               count, folder);
}

void evaluation_print(const json_t *metrics)
{
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)metrics, name, value) {
        double number = json_real_value(value);
        printf("%-25s %.*f\n", name, number == floor(number) ? 0 : 3, number);
    }
}

bool evaluation_ask_one(const struct inquiry *inquiry, size_t index, const struct chain *given,
                        struct chain *chain, GError **error)
{
    g_auto(Round) round = round_start(inquiry->cases);
    if (given)
        round.chains[index] = chain_copy(given);
    round_add(&round, index, given);
    if (!round_ask(&round, inquiry, error))
        return false;
    *chain = chain_copy(&round.chains[index]);
    return !round.answers[0].failure || error_failed(error, "%s", round.answers[0].failure);
}
