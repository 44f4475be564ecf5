/* The sampling, the blindness of the page and the arithmetic of a study. */
#include <math.h>
#include <string.h>

#include "tests/support/scratch_folder.h"
#include "workers/explain/study/design.h"
#include "workers/explain/study/page.h"
#include "workers/explain/study/tally.h"

enum { CASES = 96, TERMS = 8 };

/* One case in six is a test case, one in four is of class 1, and lengths run from 1 to TERMS. */
static struct casebook *make_record(void)
{
    g_autoptr(Lexicon) lexicon = lexicon_create((const char *[]){"well", "ill", NULL}, 1);
    for (char name[] = "a"; *name < 'a' + TERMS; ++*name)
        lexicon_add(lexicon, name, name, NULL, "");
    struct casebook *casebook = casebook_create(cases_create(lexicon), json_object());
    for (int i = 0; i < CASES; i++)
        cases_add(casebook->cases, "case", NULL, i % 6 ? DATASET_TRAIN : DATASET_TEST, i % 4 == 1);
    for (int method = 0; method < CHAIN_METHODS; method++) {
        struct chain *chains = casebook_column(casebook, CHAIN_TEACHING, method);
        for (int i = 0; i < CASES; i++) {
            chains[i].diagnosis = casebook->cases->entries[i].label;
            for (int term = 0; term <= i * TERMS / CASES; term++)
                chain_append(&chains[i], term, term % 2);
        }
    }
    return casebook;
}

static void a_sample_is_balanced_spread_and_shuffled(void **state G_GNUC_UNUSED)
{
    g_autoptr(Casebook) casebook = make_record();
    int first_methods[CHAIN_METHODS] = {0};
    for (uint64_t seed = 0; seed < 200; seed++) {
        struct study_design design = {1, 1, 2 + 2 * (int)(seed % 5), seed};
        g_autoptr(GArray) drawn = study_design_draw(&design, casebook, 1, NULL);
        const struct study_item *items = (const struct study_item *)drawn->data;
        int methods[CASES] = {0}, ill = 0, shortest = TERMS, longest = 0;
        for (guint i = 0; i < drawn->len; i++) {
            const struct case_entry *entry = &casebook->cases->entries[items[i].index];
            assert_int_equal(entry->split, DATASET_TRAIN);
            assert_true(i == 0 || items[i].index != items[i - 1].index);
            methods[items[i].index] += 1 << items[i].method;
            ill += entry->label;
            int length =
                casebook_chain(casebook, items[i].index, CHAIN_TEACHING, CHAIN_NERD)->count;
            shortest = MIN(shortest, length);
            longest = MAX(longest, length);
        }
        for (int i = 0; i < CASES; i++)
            assert_true(methods[i] == 0 || methods[i] == (1 << CHAIN_METHODS) - 1);
        assert_int_equal(drawn->len, design.cases * CHAIN_METHODS);
        assert_int_equal(2 * ill, drawn->len);
        assert_true(design.cases < 8 || (shortest <= 2 && longest >= TERMS - 1));
        first_methods[items[0].method]++;
    }
    for (int method = 0; method < CHAIN_METHODS; method++)
        assert_in_range(first_methods[method], 30, 70);
    GError *error = NULL;
    assert_null(study_design_draw(&(struct study_design){1, 1, 60, 0}, casebook, 1, &error));
    assert_error_says(&error, "need 30 training cases that are 'ill', but there are 24");
}

static void a_page_shows_neither_diagnosis_nor_order(void **state G_GNUC_UNUSED)
{
    g_autoptr(Casebook) casebook = make_record();
    const struct chain chains[] = {
        {(struct chain_statement[]){{0, true}, {3, true}, {5, false}}, 3, 0},
        {(struct chain_statement[]){{5, false}, {3, true}, {0, true}}, 3, 1},
        {(struct chain_statement[]){{5, true}, {3, true}, {0, true}}, 3, 1},
    };
    g_auto(GStrv) pages = g_new0(char *, 4);
    for (int i = 0; i < 3; i++)
        pages[i] = study_page_html(&(struct study_page){"name", casebook->cases->lexicon, 1,
                                                        (const struct chain *[]){&chains[i]}, 1});
    assert_string_equal(pages[0], pages[1]);
    assert_string_not_equal(pages[1], pages[2]);
}

static bool tally_texts(void **state, const char *first, const char *second,
                        struct study_tally *tally, GError **error)
{
    static const char key[] = "page,item,method,truth\n"
                              "p,1,nerd,E\np,2,nerd,A\np,3,wise,A\np,4,wise,E\n"
                              "q,1,nerd,E\nq,2,nerd,A\nq,3,wise,E\nq,4,wise,A\n"
                              "r,1,nerd,E\n";
    const char *files[] = {scratch_folder_write(state, "first.csv", first, strlen(first)),
                           scratch_folder_write(state, "second.csv", second, strlen(second)), NULL};
    return study_tally_read(scratch_folder_write(state, "key.csv", key, strlen(key)),
                            (char *const *)files, tally, error);
}

static void ratings_are_scored_as_in_the_paper(void **state)
{
    struct study_tally tally;
    assert_true(tally_texts(state, "page,item,rating\np,1,E\np,2,B\np,3,E\np,4,\n",
                            "Page;Item;Rating\r\nq;1;c\r\nq;2;D\r\nq;3;B\r\nq;4;A\r\np;1;E\r\n",
                            &tally, NULL));
    /* NeRD scored 2, 1 and 0, -1. WISE scored -2 and -1, 2. */
    struct method_tally nerd = tally.methods[CHAIN_NERD], wise = tally.methods[CHAIN_WISE];
    assert_true(tally.pages == 3 && tally.returned == 2 && nerd.raters == 2 && nerd.ratings == 4);
    assert_float_equal(nerd.mean, 0.5, 1e-6);
    assert_float_equal(nerd.rater_error, 1, 1e-6);
    assert_float_equal(nerd.item_error, 0.6454972, 1e-6);
    assert_true(wise.ratings == 3 && wise.unrated == 1 && nerd.unrated == 0);
    assert_float_equal(wise.mean, -0.3333333, 1e-6);
    assert_true(isnan(tally.methods[CHAIN_NERD_RD].mean));
}

static void bad_ratings_are_refused_with_their_place(void **state)
{
    static const char *const faults[][2] = {
        {"page,item,rating\np,2,F\n", "second.csv:2: a rating is a letter from A to E"},
        {"page,item,rating\np,2,A\np,9,A\n", "second.csv:3: page p has no item '9'"},
        {"page,item,rating\nz,1,A\n", "from another study"},
        {"page,item,rating\np,1,D\n", "rated D here but E in"},
        {"page,item\np,1\n", "rating"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        GError *error = NULL;
        struct study_tally tally;
        assert_false(tally_texts(state, "page,item,rating\np,1,E\n", faults[i][0], &tally, &error));
        assert_error_says(&error, faults[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sample_is_balanced_spread_and_shuffled),
        cmocka_unit_test(a_page_shows_neither_diagnosis_nor_order),
        scratch_folder_test(ratings_are_scored_as_in_the_paper),
        scratch_folder_test(bad_ratings_are_refused_with_their_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
