/* One round of questions gives each case a chain. Round N after it has the model go on from the
 * chains that need N edits or more, with the first N made. */
#include "workers/explain/vlm/evaluation.h"

#include <math.h>
#include <stdio.h>

#include "base/file.h"
#include "base/tree.h"
#include "workers/explain/scores/intervention.h"
#include "workers/explain/scores/scorecard.h"
#include "workers/explain/vlm/reply.h"

#define METHOD "vlm"

static const char *const prefixes[PROTOCOLS] = {"corrected.", "all_corrected."};

/* `questions` and `answers` run in parallel. The other arrays have an entry for every case. */
struct round {
    const struct cases *cases;
    GArray *questions;
    struct vlm_answer *answers;
    struct chain *chains;
};

static struct round round_start(const struct cases *cases)
{
    return (struct round){cases, g_array_new(FALSE, FALSE, sizeof(struct question)), NULL,
                          g_new0(struct chain, cases->count)};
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
    round->answers = g_new0(struct vlm_answer, round->questions->len);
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

static const char *status_of(const struct round *round, guint item)
{
    return round->answers[item].failure                           ? "unanswered"
           : round->chains[round_case(round, item)].diagnosis < 0 ? "unparsable"
                                                                  : "answered";
}

/* Adds to any counts that `metrics` has under the prefix. */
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
    for (size_t kind = 0; kind < G_N_ELEMENTS(names); kind++) {
        g_autofree char *key = g_strconcat(prefix, names[kind], NULL);
        json_object_set_new(metrics, key, json_real(tree_real(metrics, key) + counts[kind]));
    }
}

static json_t *describe(const struct round *round, guint item, json_t *line)
{
    const struct vlm_answer *answer = &round->answers[item];
    chain_to_json(&round->chains[round_case(round, item)], round->cases->lexicon, line);
    json_object_update_new(line,
                           json_pack("{ss ss? ss*}", "status", status_of(round, item), "reply",
                                     answer->completion.text, "failure", answer->failure));
    return line;
}

/* Puts the annotation in place of false statements, in their order, until `most` groups have been
 * edited. Returns the case's examination, in which every stage still has the first diagnosis. */
static GArray *correct(const struct round *first, guint item, int most, struct chain *corrected)
{
    const struct lexicon *lexicon = first->cases->lexicon;
    const struct chain *chain = &first->chains[round_case(first, item)];
    const int8_t *truth = cases_findings(first->cases, round_case(first, item));
    bool edited[LEXICON_MAX_CONCEPTS] = {false}, told[LEXICON_MAX_CONCEPTS] = {false};
    struct curve_stage stage = {0, chain->diagnosis};
    GArray *stages = g_array_new(false, false, sizeof stage);
    g_array_append_val(stages, stage);
    for (int i = 0; i < chain->count; i++) {
        struct chain_statement statement = chain->statements[i];
        int group = lexicon->terms[statement.term].first;
        if (truth[statement.term] == FINDING_UNKNOWN || (stage.edits == most && !edited[group])) {
            chain_append(corrected, statement.term, statement.present);
        } else {
            bool wrong = intervention_check(lexicon, statement, truth, corrected);
            stage.edits += wrong && !edited[group];
            edited[group] |= wrong;
            g_array_append_val(stages, stage);
        }
        int term = corrected->statements[corrected->count - 1].term;
        if (told[term])
            chain_remove(corrected, corrected->count - 1);
        told[term] = true;
    }
    return stages;
}

/* What has been found so far. The arrays have an entry for each question of the first round. */
struct assessment {
    const struct evaluation *evaluation;
    const struct round *first;
    GPtrArray *examinations;
    json_t *lines; /* of chains.jsonl */
    json_t *metrics;
};

static int edits_needed(const struct assessment *assessment, guint item)
{
    const GArray *stages = assessment->examinations->pdata[item];
    return g_array_index(stages, struct curve_stage, stages->len - 1).edits;
}

static bool ask_with_edits(struct assessment *assessment, int edits, GError **error)
{
    const struct round *first = assessment->first;
    g_auto(Round) round = round_start(first->cases);
    for (guint i = 0; i < first->questions->len; i++) {
        if (edits_needed(assessment, i) < edits)
            continue;
        g_array_unref(correct(first, i, edits, &round.chains[round_case(first, i)]));
        round_add(&round, round_case(first, i), true);
    }
    if (!round_ask(&round, assessment->evaluation->inquiry, error))
        return false;
    for (guint i = 0, next = 0; i < first->questions->len; i++) {
        if (edits_needed(assessment, i) < edits)
            continue;
        GArray *stages = assessment->examinations->pdata[i];
        for (guint asked = 0; asked < stages->len; asked++) {
            struct curve_stage *stage = &g_array_index(stages, struct curve_stage, asked);
            if (stage->edits == edits)
                stage->diagnosis = round.chains[round_case(first, i)].diagnosis;
        }
        json_object_set_new(json_array_get(assessment->lines, i), "corrected",
                            describe(&round, next++, json_pack("{si}", "edits", edits)));
    }
    count_troubles(&round, prefixes[PROTOCOL_ALL_CASES], assessment->metrics);
    return true;
}

static bool intervene(struct assessment *assessment, const GArray *which, struct scorecard *card,
                      GError **error)
{
    int most = 1;
    for (guint i = 0; i < which->len; i++) {
        g_auto(Chain) whole = {0};
        g_ptr_array_add(assessment->examinations, correct(assessment->first, i, G_MAXINT, &whole));
        most = MAX(most, edits_needed(assessment, i));
    }
    for (int edits = 1; edits <= most; edits++)
        if (!ask_with_edits(assessment, edits, error))
            return false;
    for (enum protocol protocol = 0; protocol < PROTOCOLS; protocol++) {
        g_autoptr(GArray) curve =
            curve_trace(protocol, assessment->first->cases, which, assessment->examinations);
        scorecard_set_corrections(assessment->metrics, prefixes[protocol], curve, which->len);
        scorecard_add_curve(card, METHOD, protocol, curve);
    }
    return true;
}

static bool write_results(const struct assessment *assessment, const struct scorecard *card,
                          GError **error)
{
    const struct evaluation *evaluation = assessment->evaluation;
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(assessment->lines); i++)
        tree_append_line(text, json_array_get(assessment->lines, i), JSON_COMPACT);
    g_autofree char *path = g_build_filename(evaluation->folder, CASEBOOK_CHAINS, NULL);
    g_autoptr(json_t) about = json_copy((json_t *)evaluation->about);
    json_object_del(about, "eyes");
    json_object_set_new(about, "settings",
                        json_pack("{so}", "model", tree_string(evaluation->inquiry->model)));
    return file_write(path, text->str, text->len, error) &&
           scorecard_write(card, evaluation->folder, error) &&
           casebook_write_summary(about, assessment->first->cases->lexicon, evaluation->folder,
                                  error);
}

bool evaluation_check_folder(const char *folder, GError **error)
{
    static const char *const names[] = {CASEBOOK_CHAINS, CASEBOOK_SUMMARY, SCORECARD_METRICS,
                                        SCORECARD_CURVES};
    for (size_t i = 0; !file_exists_in(folder, ANSWERS_FILE) && i < G_N_ELEMENTS(names); i++)
        if (file_exists_in(folder, names[i]))
            return error_input(error, "%s/%s would be replaced; choose another folder", folder,
                               names[i]);
    return true;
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
    g_auto(Round) first = round_start(cases);
    for (guint i = 0; i < which->len; i++)
        round_add(&first, g_array_index(which, uint32_t, i), false);
    if (!round_ask(&first, evaluation->inquiry, error))
        return NULL;
    g_auto(Scorecard) card = scorecard_start();
    json_t *metrics = scorecard_metrics(&card, METHOD, CHAIN_PREDICTED, evaluation->split);
    scorecard_set(metrics, "", "cases", which->len);
    scorecard_set_scores(metrics, scores_of_chains(cases, which, first.chains, evaluation->rules));
    count_troubles(&first, "", metrics);
    g_autoptr(json_t) lines = json_array();
    for (guint i = 0; i < which->len; i++)
        json_array_append_new(
            lines, describe(&first, i, casebook_describe_case(cases, round_case(&first, i))));
    g_autoptr(GPtrArray) examinations =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    struct assessment assessment = {evaluation, &first, examinations, lines, metrics};
    if (evaluation->intervene && !intervene(&assessment, which, &card, error))
        return NULL;
    return write_results(&assessment, &card, error) ? json_incref(metrics) : NULL;
}

bool evaluation_check_whole(const json_t *metrics, const char *folder, GError **error)
{
    double count =
        tree_real(metrics, "unanswered") + tree_real(metrics, "all_corrected.unanswered");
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
