/* A reply in the form that was asked for is read exactly, whatever its concepts are called. Any
 * other is searched for mentions of concepts and classes. */
#include "workers/explain/vlm/reply.h"

#include <string.h>

#include "base/words.h"
#include "workers/explain/vlm/mentions.h"

struct reply_reader {
    const struct lexicon *lexicon;
    /* A subject is a term's or a class's index. lexicon->count + i is the group of which term i
     * says that there is none. */
    struct phrasebook *concepts, *classes;
};

static const char *const none_words[] = {"absent", "none", "no", "false", NULL};
static const char *const some_words[] = {"present", "yes", "true", NULL};

/* "atypical" in "pigment_network=atypical", or NULL outside a group. */
static const char *value_of(const struct lexicon_term *term)
{
    size_t length = term->group ? strlen(term->group) : 0;
    return length && g_str_has_prefix(term->name, term->group) && term->name[length]
               ? term->name + length + 1
               : NULL;
}

static bool says_none(const struct lexicon_term *term)
{
    return value_of(term) && words_find(none_words, value_of(term)) >= 0;
}

static void add_joined(struct phrasebook *book, const char *first, const char *joint,
                       const char *second, struct text_mark mark)
{
    g_autofree char *phrase = g_strconcat(first, joint, second, NULL);
    phrasebook_add(book, phrase, mark);
}

static void add_wordings(struct phrasebook *book, const struct lexicon *lexicon, int index)
{
    const struct lexicon_term *term = &lexicon->terms[index];
    const char *value = value_of(term);
    struct text_mark mark = {MARK_SUBJECT, .subject = index};
    if (says_none(term)) {
        mark.subject += lexicon->count;
        phrasebook_add(book, term->group, mark);
    } else if (!value) {
        phrasebook_add(book, term->name, mark);
    } else if (words_find(some_words, value) < 0) {
        add_joined(book, value, " ", term->group, mark);
        add_joined(book, term->group, " is ", value, mark);
        add_joined(book, term->group, " is present and ", value, mark);
        add_joined(book, term->group, " is present, ", value, mark);
        mark.denied = true;
        add_joined(book, term->group, " is not ", value, mark);
    }
}

struct reply_reader *reply_reader_create(const struct lexicon *lexicon)
{
    struct reply_reader *reader = g_new(struct reply_reader, 1);
    *reader = (struct reply_reader){lexicon, phrasebook_create(), phrasebook_create()};
    for (int i = 0; i < lexicon->count; i++)
        add_wordings(reader->concepts, lexicon, i);
    for (int i = 0; i < lexicon->count; i++)
        phrasebook_add(reader->concepts, lexicon->terms[i].phrase,
                       (struct text_mark){MARK_SUBJECT, i, .lack = says_none(&lexicon->terms[i])});
    /* In "no streaks suggests a nevus", what is denied is not the class. */
    struct text_mark bystander = {MARK_SUBJECT, .subject = -1};
    for (int i = 0; i < lexicon->count; i++) {
        const struct lexicon_term *term = &lexicon->terms[i];
        phrasebook_add(reader->classes, term->group ? term->group : term->phrase, bystander);
    }
    for (int i = 0; i < lexicon->class_count; i++)
        phrasebook_add(reader->classes, lexicon->classes[i],
                       (struct text_mark){MARK_SUBJECT, .subject = i});
    return reader;
}

void reply_reader_destroy(struct reply_reader *reader)
{
    phrasebook_destroy(reader->concepts);
    phrasebook_destroy(reader->classes);
    g_free(reader);
}

/* The last word on a concept holds. */
static void state(struct chain *chain, int term, bool present)
{
    for (int i = 0; i < chain->count; i++) {
        if (chain->statements[i].term == term) {
            chain->statements[i].present = present;
            return;
        }
    }
    chain_append(chain, term, present);
}

static bool skip(const char **text, const char *words)
{
    bool found = strncmp(*text, words, strlen(words)) == 0;
    *text += found ? strlen(words) : 0;
    return found;
}

/* Skips the longest phrase that stands before a semicolon or a full stop, and returns its term. */
static int skip_phrase(const struct lexicon *lexicon, const char **text)
{
    int longest = -1;
    const char *start = *text;
    for (int i = 0; i < lexicon->count; i++) {
        const char *end = start;
        if (skip(&end, lexicon->terms[i].phrase) && (*end == ';' || *end == '.') && end > *text) {
            longest = i;
            *text = end;
        }
    }
    return longest;
}

static bool read_exact_part(const struct lexicon *lexicon, const char **text, bool present,
                            struct chain *chain)
{
    if (!skip(text, present ? "Present: " : " Absent: "))
        return false;
    if (skip(text, "nothing of note."))
        return true;
    do {
        int term = skip_phrase(lexicon, text);
        if (term < 0)
            return false;
        state(chain, term, present);
    } while (skip(text, "; "));
    return skip(text, ".");
}

static void read_findings(const struct reply_reader *reader, const char *text, struct chain *chain)
{
    const struct lexicon *lexicon = reader->lexicon;
    const char *rest = text;
    if (read_exact_part(lexicon, &rest, true, chain) &&
        read_exact_part(lexicon, &rest, false, chain))
        return;
    chain_clear(chain);
    g_autoptr(GArray) mentions = mentions_find(reader->concepts, text, &(bool){false});
    for (guint i = 0; i < mentions->len; i++) {
        struct mention mention = g_array_index(mentions, struct mention, i);
        bool of_group = mention.subject >= lexicon->count;
        if (mention.stance != STANCE_DOUBTS)
            state(chain, mention.subject % lexicon->count,
                  (mention.stance == STANCE_AFFIRMS) != of_group);
    }
}

static int exact_diagnosis(const struct lexicon *lexicon, const char *text)
{
    const char *start = g_strrstr(text, "Diagnosis: ");
    if (!start || !g_str_has_suffix(text, ".") || (start > text && !g_ascii_isspace(start[-1])))
        return -1;
    start += strlen("Diagnosis: ");
    g_autofree char *name = g_strndup(start, strlen(start) - 1);
    return lexicon_find_class(lexicon, name);
}

/* A class called "1" or "no" would be found in any text. */
static bool is_telling(const char *name)
{
    return g_regex_match_simple("\\pL{3}|[^[:ascii:]]", name, 0, 0) &&
           words_find(none_words, name) < 0 && words_find(some_words, name) < 0;
}

/* Keeps the mentions that are put forward most plainly: the first sentence under the last heading
 * of a verdict, or else the last sentence that gives one, or else all that are not in doubt. */
static GArray *deciding_mentions(const struct lexicon *lexicon, const GArray *mentions,
                                 enum standing least)
{
    GArray *kept = g_array_new(FALSE, FALSE, sizeof(struct mention));
    struct mention leader = {.standing = least, .sentence = -1, .section = -1};
    for (guint i = 0; i < mentions->len; i++) {
        struct mention mention = g_array_index(mentions, struct mention, i);
        bool headed = mention.standing == STANDING_UNDER_VERDICT_HEADING;
        bool elsewhere =
            mention.standing != STANDING_PASSING && mention.sentence != leader.sentence;
        if (mention.standing < leader.standing ||
            (headed && elsewhere && mention.section == leader.section) ||
            (!headed &&
             (mention.stance == STANCE_DOUBTS || !is_telling(lexicon->classes[mention.subject]))))
            continue;
        if (mention.standing > leader.standing || elsewhere)
            g_array_set_size(kept, 0);
        g_array_append_val(kept, mention);
        leader = mention;
    }
    return kept;
}

/* The one class that all mentions of this stance point to, -1 if they differ, or else `otherwise`.
 */
static int agreed_class(const GArray *mentions, enum stance stance, int class_count, int otherwise)
{
    int agreed = -1;
    for (guint i = 0; i < mentions->len; i++) {
        struct mention mention = g_array_index(mentions, struct mention, i);
        if (mention.stance != stance || (stance == STANCE_DENIES && class_count > 2))
            continue;
        int meant = stance == STANCE_DENIES ? 1 - mention.subject : mention.subject;
        if (agreed >= 0 && meant != agreed)
            return -1;
        agreed = meant;
    }
    return agreed >= 0 ? agreed : otherwise;
}

static int read_diagnosis(const struct reply_reader *reader, const char *text, bool cut)
{
    int diagnosis = exact_diagnosis(reader->lexicon, text), count = reader->lexicon->class_count;
    if (diagnosis >= 0)
        return diagnosis;
    bool headed;
    g_autoptr(GArray) all = mentions_find(reader->classes, text, &headed);
    g_autoptr(GArray) deciding = deciding_mentions(
        reader->lexicon, all, headed || cut ? STANDING_UNDER_VERDICT_HEADING : STANDING_PASSING);
    diagnosis = agreed_class(deciding, STANCE_DOUBTS, count, -1);
    diagnosis = agreed_class(deciding, STANCE_DENIES, count, diagnosis);
    return agreed_class(deciding, STANCE_AFFIRMS, count, diagnosis);
}

struct chain reply_read(const struct reply_reader *reader, const char *text, bool cut)
{
    /* A model's thinking tries out what its answer may reject. */
    const char *thought = g_strrstr(text, "</think>");
    g_autofree char *answer = g_strstrip(g_strdup(thought ? thought + strlen("</think>")
                                                  : strstr(text, "<think>") ? ""
                                                                            : text));
    struct chain chain = {.diagnosis = read_diagnosis(reader, answer, cut)};
    read_findings(reader, answer, &chain);
    return chain;
}
