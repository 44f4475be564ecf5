/* Replies in a chain's form and in free English, read as chains. */
#include "base/rng.h"
#include "tests/support/check.h"
#include "workers/explain/vlm/reply.h"

static struct lexicon *skin_lexicon(void)
{
    static const char *const terms[][3] = {
        {"pigment_network=absent", "absence of pigment network", "pigment_network"},
        {"pigment_network=typical", "typical pigment network", "pigment_network"},
        {"pigment_network=atypical", "atypical pigment network", "pigment_network"},
        {"streaks=absent", "absence of streaks", "streaks"},
        {"streaks=regular", "regular streaks", "streaks"},
        {"streaks=irregular", "irregular streaks", "streaks"},
        {"blue_whitish_veil=absent", "absence of blue whitish veil", "blue_whitish_veil"},
        {"blue_whitish_veil=present", "blue whitish veil", "blue_whitish_veil"},
        {"size=small", "size (small)", "size"},
        {"size=large", "size (large)", "size"},
        {"ulcer", "ulcer", NULL},
        {"scale", "scale", NULL},
        {"crust", "crust", NULL},
    };
    struct lexicon *lexicon = lexicon_create((const char *[]){"non-melanoma", "melanoma", NULL}, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(terms); i++)
        lexicon_add(lexicon, terms[i][0], terms[i][1], terms[i][2], "");
    return lexicon;
}

static void free_text_gives_findings(void **state G_GNUC_UNUSED)
{
    static const char *const examples[][2] = {
        {"I see an Atypical pigment-network with ulcers.", "+pigment_network=atypical +ulcer"},
        {"There is no ulcer, scale or crust.", "-ulcer -scale -crust"},
        {"No ulcer, irregular streaks.", "-ulcer +streaks=irregular"},
        {"It does not show an ulcer but has scale.", "-ulcer +scale"},
        {"It doesn’t have a crust.", "-crust"},
        {"Neither ulcer nor crust is seen.", "-ulcer -crust"},
        {"Ulcer, scale, and crust are absent.", "-ulcer -scale -crust"},
        {"It shows scale and crust is absent.", "+scale -crust"},
        {"Crust is absent and scale is present.", "-crust +scale"},
        {"An ulcer is not clearly visible.", "-ulcer"},
        {"The ulcer is not deep.", "+ulcer"},
        {"Scale without crust; absence of ulcer.", "+scale -crust -ulcer"},
        {"Not only scale but also crust.", "+scale +crust"},
        {"An ulcer cannot be ruled out. There may be scale. Crust.", "+crust"},
        {"No streaks or blue-white veil.", "+streaks=absent -blue_whitish_veil=present"},
        {"Absence of streaks or ulcer.", "+streaks=absent -ulcer"},
        {"present: size (large)\nabsent: absence of streaks", "+size=large -streaks=absent"},
        {"Size: small", "+size=small"},
        {"Streaks are present.", "-streaks=absent"},
        {"No crust and the pigment network is typical.", "-crust +pigment_network=typical"},
        {"The pigment network is not atypical.", "-pigment_network=atypical"},
        {"- **Pigment network**: atypical\n- **Streaks**: none\n- **Ulcer**: no\n- Crust: yes",
         "+pigment_network=atypical +streaks=absent -ulcer +crust"},
        {"### Present\r\n1. Scale\r\n\r\n### Absent findings\r\n\r\n- Ulcer\r\n\r\n- Crust\r\n\r\n"
         "The irregular streaks matter most.",
         "+scale -ulcer -crust +streaks=irregular"},
        {"present: scale, no streaks\nabsent: ulcer; crust",
         "+scale +streaks=absent -ulcer -crust"},
        {"Present: none. Absent: ulcer.", "-ulcer"},
        {"{\"absent\": [\"ulcer\", \"crust\"], \"present\": [\"streaks=irregular\"]}",
         "-ulcer -crust +streaks=irregular"},
        {"<think>An ulcer.</think>Scale.", "+scale"},
        {"A scaled-down, crusty ulceration.", ""},
    };
    g_autoptr(Lexicon) lexicon = skin_lexicon();
    g_autoptr(ReplyReader) reader = reply_reader_create(lexicon);
    int wrong = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        g_auto(Chain) chain = reply_read(reader, examples[i][0], false);
        g_autoptr(GString) found = g_string_new(NULL);
        for (int j = 0; j < chain.count; j++)
            g_string_append_printf(found, "%s%c%s", j ? " " : "",
                                   chain.statements[j].present ? '+' : '-',
                                   lexicon->terms[chain.statements[j].term].name);
        if (g_strcmp0(found->str, examples[i][1]) != 0 && ++wrong)
            print_error("'%s' gave '%s'\n", examples[i][0], found->str);
    }
    assert_int_equal(wrong, 0);
}

static void free_text_gives_a_diagnosis_only_if_it_settles_on_one(void **state G_GNUC_UNUSED)
{
    static const struct {
        const char *text;
        int diagnosis;
    } examples[] = {
        {"This is a melanoma.", 1},
        {"**Final diagnosis:** Non‑Melanoma", 0},
        {"It is not a melanoma.", 0},
        {"Melanoma is unlikely.", 0},
        {"No ulcer: non-melanoma.", 0},
        {"No atypia: non-melanoma.", 0},
        {"The lack of asymmetry suggests non-melanoma.", 0},
        {"A lesion with no streaks is a non-melanoma.", 0},
        {"No features suggest melanoma.", 0},
        {"The picture is not consistent with melanoma.", 0},
        {"Melanoma rather than non-melanoma.", 1},
        {"Diagnosis: possibly melanoma", 1},
        {"Melanoma has streaks.\n\n## Diagnosis\n\nNon-melanoma. A melanoma would differ.", 0},
        {"Diagnosis: non-melanoma\nDifferential diagnosis: melanoma", 0},
        {"Melanomas are dark. The diagnosis is non-melanoma. See a doctor to rule out melanoma.",
         0},
        {"{\"diagnosis\": \"melanoma\"}", 1},
        {"Diagnosis: melanoma or non-melanoma", -1},
        {"Melanoma has streaks. Diagnosis: not possible from this image.", -1},
        {"I cannot diagnose melanoma from a photograph.", -1},
        {"Melanoma cannot be ruled out.", -1},
        {"It is a melanoma. It is a non-melanoma.", -1},
        {"<think>Diagnosis: melanoma.", -1},
        {"", -1},
    };
    g_autoptr(Lexicon) lexicon = skin_lexicon();
    g_autoptr(ReplyReader) reader = reply_reader_create(lexicon);
    int wrong = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        g_auto(Chain) chain = reply_read(reader, examples[i].text, false);
        if (chain.diagnosis != examples[i].diagnosis && ++wrong)
            print_error("'%s' gave %d\n", examples[i].text, chain.diagnosis);
    }
    assert_int_equal(wrong, 0);
    g_auto(Chain) cut = reply_read(reader, "The signs of melanoma are", true);
    assert_int_equal(cut.diagnosis, -1);
}

static struct lexicon *awkward_lexicon(void)
{
    static const char *const phrases[] = {"no",         "no; never", "a+",       "a-",
                                          "size < 3.5", "is",        "not",      "Absent: x",
                                          "Ödem 浮腫",  "...",       "diagnosis"};
    struct lexicon *lexicon = lexicon_create((const char *[]){"no", "1", "A", "a", "B.", NULL}, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(phrases); i++)
        lexicon_add(lexicon, phrases[i], phrases[i], NULL, "");
    return lexicon;
}

static void any_chain_is_read_back_from_its_text(void **state G_GNUC_UNUSED)
{
    for (uint64_t seed = 0; seed < 200; seed++) {
        struct rng rng = rng_keyed(seed, 0, 0);
        g_autoptr(Lexicon) lexicon = seed % 2 ? skin_lexicon() : awkward_lexicon();
        g_autoptr(ReplyReader) reader = reply_reader_create(lexicon);
        g_auto(Chain) told = {.diagnosis = (int)rng_below(&rng, (uint32_t)lexicon->class_count)};
        for (int term = 0; term < lexicon->count; term++)
            if (rng_below(&rng, 3) == 0)
                chain_append(&told, term, rng_below(&rng, 2));
        g_autofree char *text = chain_text(&told, lexicon);
        g_auto(Chain) read = reply_read(reader, text, false);
        g_autofree char *again = chain_text(&read, lexicon);
        assert_string_equal(again, text);
    }
}

static void a_class_without_a_telling_name_needs_a_heading(void **state G_GNUC_UNUSED)
{
    g_autoptr(Lexicon) lexicon = awkward_lexicon();
    g_autoptr(ReplyReader) reader = reply_reader_create(lexicon);
    g_auto(Chain) listed = reply_read(reader, "1. It is dark", false);
    g_auto(Chain) announced = reply_read(reader, "It has no rim\nAnswer: 1", false);
    assert_int_equal(listed.diagnosis, -1);
    assert_int_equal(announced.diagnosis, 1);
}

static void any_jumble_gives_a_sound_chain(void **state G_GNUC_UNUSED)
{
    static const char *const pieces[] = {"no ", "ulcer ",    "streaks ", "is ",       "absent ",
                                         ":",   ",",         ".",        "\n",        "\n\n",
                                         "or ", "and ",      "a ",       "# ",        "**",
                                         "é😀",  "melanoma ", "answer ",  "Present: ", "may "};
    g_autoptr(Lexicon) lexicon = skin_lexicon();
    g_autoptr(ReplyReader) reader = reply_reader_create(lexicon);
    struct rng rng = rng_keyed(1, 0, 0);
    for (int round = 0; round < 2000; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (uint32_t left = rng_below(&rng, 16); left > 0; left--)
            g_string_append(text, pieces[rng_below(&rng, G_N_ELEMENTS(pieces))]);
        g_auto(Chain) chain = reply_read(reader, text->str, false);
        assert_in_range(chain.count, 0, 2);
        assert_true(chain.diagnosis == -1 || g_strrstr(text->str, "melanoma"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(free_text_gives_findings),
        cmocka_unit_test(free_text_gives_a_diagnosis_only_if_it_settles_on_one),
        cmocka_unit_test(any_chain_is_read_back_from_its_text),
        cmocka_unit_test(a_class_without_a_telling_name_needs_a_heading),
        cmocka_unit_test(any_jumble_gives_a_sound_chain),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
