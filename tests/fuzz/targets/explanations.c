/* What is read of explanations: their folder, a model's replies and a study's ratings. */
#include <math.h>
#include <string.h>

#include "tests/fuzz/targets/files.h"
#include "workers/data/words.h"
#include "workers/explain/consult.h"
#include "workers/explain/experiment.h"
#include "workers/explain/study/design.h"
#include "workers/explain/study/page.h"
#include "workers/explain/study/tally.h"
#include "workers/explain/vlm/reply.h"

enum { SOUND_CASES = 60 };

bool fuzz_casebook(const struct fuzz_input *input, GError **error)
{
    if (!fuzz_write_parts(input, WORDS(CASEBOOK_SUMMARY, CASEBOOK_CHAINS), error))
        return false;
    casebook_destroy(casebook_find(input->folder, &(struct casebook_search){.id = "2"}, NULL));
    g_autoptr(Casebook) casebook = casebook_read(input->folder, error);
    g_autoptr(GArray) items =
        casebook ? study_design_draw(&(struct study_design){1, 1, 2, 0}, casebook, 1, error) : NULL;
    if (!items)
        return false;
    const struct lexicon *lexicon = casebook->cases->lexicon;
    for (guint i = 0; i < items->len; i++) {
        struct study_item item = g_array_index(items, struct study_item, i);
        const struct chain *chain =
            casebook_chain(casebook, item.index, CHAIN_TEACHING, item.method);
        g_free(study_page_html(&(struct study_page){"page", lexicon, 1, &chain, 1}));
        g_free(chain_text(chain, lexicon));
    }
    return true;
}

/* Explains a table into the folder, with a narrator, and returns the explainer's file. */
static GBytes *sound_explainer(const char *folder)
{
    g_autoptr(GString) table = g_string_new("id,streaks,ulcer,width,label\n");
    for (int i = 0; i < SOUND_CASES; i++)
        g_string_append_printf(table, "%d,%s,%d,%d,%s\n", i,
                               WORDS("absent", "regular", "irregular")[i % 3], i % 2, i % 7,
                               i % 6 == 5 ? "melanoma" : "nevus");
    g_autofree char *path = fuzz_write(folder, "cases.csv", table->str, table->len);
    struct explain_request request = {path, "auto", "all", .threads = 1};
    g_autoptr(json_t) settings = json_pack("{sf}", "corrupt", 0.2);
    g_assert_true(settings_load(explain_settings, settings, &request.options, NULL));
    g_autoptr(Intake) intake = intake_open(&request, NULL);
    g_autoptr(Outcome) outcome = intake ? experiment_run(intake, NULL) : NULL;
    g_assert_true(outcome && outcome_write(outcome, folder, "", NULL));
    return fuzz_read(folder, EXPLAINER_FILE);
}

bool fuzz_explainer(const struct fuzz_input *input, GError **error)
{
    static const char row[] = "streaks,ulcer,width\nirregular,,4.5\n";
    static GBytes *sound;
    if (!sound)
        sound = sound_explainer(input->folder);
    g_autofree char *table = fuzz_write(input->folder, "new.csv", row, strlen(row));
    g_autofree char *path = fuzz_write_amended(input, sound, EXPLAINER_FILE, error);
    g_autoptr(Consultant) consultant = path ? consultant_open(input->folder, 1, error) : NULL;
    g_autoptr(GArray) queries = consultant_queries();
    g_auto(Chain) corrections = {0};
    if (!consultant || !consultant_recall(consultant, "5", queries, error) ||
        !consultant_read(consultant, table, queries, error) ||
        !consultant_parse(consultant, "streaks=regular", &corrections, error))
        return false;
    for (guint i = 0; i < queries->len; i++) {
        g_auto(Chain) chain =
            consultant_answer(consultant, &g_array_index(queries, struct query, i), &corrections);
        g_free(chain_text(&chain, consultant_lexicon(consultant)));
    }
    return true;
}

static const struct lexicon *lexicon_of_replies(void)
{
    static struct lexicon *lexicon;
    if (lexicon)
        return lexicon;
    lexicon = lexicon_create(WORDS("non-melanoma", "melanoma"), 1);
    lexicon_add(lexicon, "streaks=absent", "absence of streaks", "streaks", "streaks");
    lexicon_add(lexicon, "streaks=regular", "regular streaks", "streaks", "streaks");
    lexicon_add(lexicon, "streaks=irregular", "irregular streaks", "streaks", "streaks");
    lexicon_add(lexicon, "Ulcer", "ulcer", NULL, "change");
    lexicon_add(lexicon, "Scale", "scale", NULL, "texture");
    return lexicon;
}

/* Whatever is read from a reply, written in a chain's own form, reads back the same. */
bool fuzz_reply(const struct fuzz_input *input, GError **error)
{
    static struct reply_reader *reader;
    const struct lexicon *lexicon = lexicon_of_replies();
    if (!reader)
        reader = reply_reader_create(lexicon);
    if (!g_utf8_validate(input->bytes, -1, NULL))
        return error_input(error, "a reply comes in JSON, and so is UTF-8");
    g_auto(Chain) chain = reply_read(reader, input->bytes, input->size % 2);
    g_autofree char *text = chain_text(&chain, lexicon);
    g_auto(Chain) again = reply_read(reader, text, false);
    g_autofree char *same = chain_text(&again, lexicon);
    g_assert_cmpstr(text, ==, same);
    return true;
}

bool fuzz_ratings(const struct fuzz_input *input, GError **error)
{
    g_autofree char *key = g_build_filename(input->folder, "key.csv", NULL);
    g_autofree char *ratings = g_build_filename(input->folder, "ratings.csv", NULL);
    struct study_tally tally;
    if (!fuzz_write_parts(input, WORDS("key.csv", "ratings.csv"), error) ||
        !study_tally_read(key, (char *[]){ratings, NULL}, &tally, error))
        return false;
    for (int method = 0; method < CHAIN_METHODS; method++)
        g_assert_true(tally.methods[method].ratings == 0 || fabs(tally.methods[method].mean) <= 2);
    return true;
}
