/* Splits text into word stems and punctuation, and matches phrases against those. */
#include "workers/explain/vlm/marks.h"

#include <string.h>

static const char *const cues[MARK_SUBJECT] = {
    [MARK_PARAGRAPH] = "\f",
    [MARK_LINE] = "\n",
    [MARK_STOP] = ".|!|?",
    [MARK_BREAK] = ";|but|however|although|though|while|whereas|yet|because|since|so|therefore|"
                   "thus|hence|which|except|despite|apart from|other than|only|not only|no doubt",
    [MARK_COMMA] = ",",
    [MARK_AND] = "and|as well as|plus",
    [MARK_OR] = "or|nor",
    [MARK_COLON] = ":",
    [MARK_COPULA] = "is|are|was|were|be|appear|seem|look",
    [MARK_ARTICLE] = "a|an|the|of",
    [MARK_SHOWS] =
        "show|showing|has|have|with|display|exhibit|reveal|contain|see|there|"
        "presence of|suggest|suggesting|support|favor|favour|point to|make|indicate|indicating",
    [MARK_PRESENT] = "present|seen|visible|observed|noted|evident|apparent|identified|detected|"
                     "found|appreciated|likely|yes|true",
    [MARK_NOT] = "no|not|non|neither|never|rather than|"
                 "instead of|against|isn t|aren t|doesn t|don t|wasn t|weren t|didn t",
    [MARK_ABSENT] = "absent|none|missing|lacking|negative|false|unlikely|less likely|ruled out|"
                    "excluded|refutational",
    [MARK_DOUBT] = "may|might|could|cannot|can t|can not|unable|possible|possibly|perhaps|whether|"
                   "if|unclear|uncertain|indeterminate|questionable|equivocal|differential|"
                   "alternative|rule out|to exclude|to confirm|not sure|not certain|not clear|"
                   "not ruled out|not excluded|not possible to",
    [MARK_VERDICT] = "diagnosis|diagnosed|conclusion|conclude|answer|prediction|impression|"
                     "classification|classified|verdict",
};

/* These deny a noun, where "no" and "not" may deny a whole clause. */
static const char *const lacks[] = {"without", "lack", "absence", "free of", "devoid of"};

struct phrasebook {
    GHashTable *meanings; /* of every phrase, and NULL for what only starts one */
    GRegex *heading, *paragraph, *token;
};

static char *stem(const char *word)
{
    if (!word[1] && strchr("/&=", *word))
        return g_strdup(*word == '=' ? ":" : "and");
    char *text = g_strdup(word);
    size_t length = strlen(text);
    if (length > 6 && g_str_has_suffix(text, "ish"))
        length -= 3;
    else if (length > 3 && text[length - 1] == 's' && !strchr("sui", text[length - 2]))
        length--;
    if (length > 4 && text[length - 1] == 'e')
        length--;
    text[length] = '\0';
    return text;
}

static GPtrArray *split(const struct phrasebook *book, const char *text)
{
    g_autofree char *folded = g_utf8_casefold(text, -1);
    g_autofree char *plain = g_utf8_normalize(folded, -1, G_NORMALIZE_NFKC);
    GPtrArray *tokens = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(book->token, plain, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *word = g_match_info_fetch(match, 0);
        g_ptr_array_add(tokens, stem(word));
    }
    return tokens;
}

/* Whether a token may stand inside a phrase without being part of it. */
static bool is_link(const struct phrasebook *book, const char *token)
{
    const struct text_mark *mark = g_hash_table_lookup(book->meanings, token);
    return mark && (mark->kind == MARK_COLON || mark->kind == MARK_COPULA);
}

void phrasebook_add(struct phrasebook *book, const char *phrase, struct text_mark mark)
{
    g_autoptr(GPtrArray) tokens = split(book, phrase);
    g_autoptr(GString) key = g_string_new(NULL);
    for (guint i = 0; i < tokens->len; i++) {
        if (i > 0 && is_link(book, tokens->pdata[i])) {
            mark.clause = true;
            continue;
        }
        if (i > 0 && !g_hash_table_contains(book->meanings, key->str))
            g_hash_table_insert(book->meanings, g_strdup(key->str), NULL);
        g_string_append(g_string_append(key, i > 0 ? " " : ""), tokens->pdata[i]);
    }
    const struct text_mark *earlier = g_hash_table_lookup(book->meanings, key->str);
    mark.clause |= earlier && earlier->clause;
    g_hash_table_insert(book->meanings, g_strdup(key->str), g_memdup2(&mark, sizeof mark));
}

struct phrasebook *phrasebook_create(void)
{
    struct phrasebook *book = g_new0(struct phrasebook, 1);
    book->meanings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    /* Bytes, since GLib would check a text's UTF-8 again at every match. */
    GRegexCompileFlags flags = G_REGEX_RAW | G_REGEX_MULTILINE;
    book->heading =
        g_regex_new("^(#[^:\\r\\n]++|\\*\\*[^*:\\n]++\\*\\*) *+(?=\\r?$)", flags, 0, NULL);
    book->paragraph = g_regex_new(
        "\\n[ \\t\\r]*+\\n\\s*+(*SKIP)(?![-*+] |\\d+[.)]|\xe2\x80\xa2)\\K", flags, 0, NULL);
    /* A word has letters, digits and anything beyond ASCII but Unicode's general punctuation. */
    book->token =
        g_regex_new("\\d++\\.\\d++|(?:[a-z0-9]|[\\xc3-\\xe1\\xe3-\\xf4][\\x80-\\xbf]++)++|"
                    "[.!?;,:/&=<>\\n\\f]",
                    flags, 0, NULL);
    for (int kind = 0; kind < MARK_SUBJECT; kind++) {
        g_auto(GStrv) phrases = g_strsplit(cues[kind], "|", 0);
        for (char **phrase = phrases; *phrase; phrase++)
            phrasebook_add(book, *phrase, (struct text_mark){.kind = kind});
    }
    for (size_t i = 0; i < G_N_ELEMENTS(lacks); i++)
        phrasebook_add(book, lacks[i], (struct text_mark){MARK_NOT, .lack = true});
    return book;
}

void phrasebook_destroy(struct phrasebook *book)
{
    g_hash_table_unref(book->meanings);
    g_regex_unref(book->heading);
    g_regex_unref(book->paragraph);
    g_regex_unref(book->token);
    g_free(book);
}

/* Moves *place past the longest phrase that starts there, or past one token. */
static struct text_mark take_phrase(const struct phrasebook *book, const GPtrArray *tokens,
                                    guint *place)
{
    enum { MAX_LINKS = 3 };
    struct text_mark found = {.kind = MARK_OTHER};
    g_autoptr(GString) key = g_string_new(NULL);
    guint first = (*place)++;
    int links = 0;
    for (guint i = first; i < tokens->len && links <= MAX_LINKS; i++) {
        if (i > first && is_link(book, tokens->pdata[i])) {
            links++;
            continue;
        }
        g_string_append(g_string_append(key, i > first ? " " : ""), tokens->pdata[i]);
        struct text_mark *mark;
        if (!g_hash_table_lookup_extended(book->meanings, key->str, NULL, (void **)&mark))
            break;
        if (mark && (!links || mark->clause)) {
            found = *mark;
            found.clause = links > 0;
            *place = i + 1;
        }
    }
    return found;
}

/* Markdown's headings get a colon, and a blank line ends a paragraph unless a list goes on. */
GArray *phrasebook_mark(const struct phrasebook *book, const char *text)
{
    g_autofree char *headed = g_regex_replace(book->heading, text, -1, 0, "\\1:", 0, NULL);
    g_autofree char *parted =
        g_regex_replace_literal(book->paragraph, headed, -1, 0, "\f", 0, NULL);
    g_autoptr(GPtrArray) tokens = split(book, parted);
    GArray *marks = g_array_new(FALSE, FALSE, sizeof(struct text_mark));
    for (guint place = 0; place < tokens->len;) {
        struct text_mark mark = take_phrase(book, tokens, &place);
        g_array_append_val(marks, mark);
    }
    return g_array_append_val(marks, ((struct text_mark){.kind = MARK_PARAGRAPH}));
}
