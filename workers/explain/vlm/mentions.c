/* The reach of cues and headings. One pass backwards finds what follows each subject, and one
 * forwards what precedes it. */
#include "workers/explain/vlm/mentions.h"

enum { PREDICATE_REACH = 8, HEADING_REACH = 12, MAX_ADJECTIVES = 2 };

/* What follows a mark in its sentence. */
struct sequel {
    enum stance own, shared; /* a subject's predicate, and that of the list that it stands in */
    guint end;               /* the last mark of its own predicate */
    bool in_closed_list;     /* it is joined to later subjects, the last by "and" or "or" */
    bool or_follows;         /* within the clause */
};

struct heading {
    enum stance stance;
    bool verdict;
    int section;
};

struct scan {
    const struct text_mark *marks;
    const struct sequel *sequels;
    struct heading block, current; /* a block's heading has a line to itself */
    bool block_is_empty, has_verdict_heading;
    enum stance stance;
    bool fresh; /* the cue behind `stance` is in this phrase, and has met no subject */
    bool lack;  /* that cue denies a noun alone, so a verb ends its reach */
    bool in_verdict;
    int sentence, sections;
};

static bool ends_phrase(enum mark_kind kind)
{
    return kind <= MARK_OR;
}

static enum stance opposite(enum stance stance)
{
    return stance == STANCE_AFFIRMS  ? STANCE_DENIES
           : stance == STANCE_DENIES ? STANCE_AFFIRMS
                                     : stance;
}

/* Reads "are not seen", ": no" or "cannot be excluded" after the subject at `place`. */
static enum stance predicate(const struct text_mark *marks, guint place, guint *end)
{
    bool negated = false, linked = false;
    for (*end = place + 1; *end <= place + PREDICATE_REACH; ++*end) {
        enum mark_kind kind = marks[*end].kind;
        if (ends_phrase(kind))
            return --*end > place && marks[*end].kind == MARK_NOT ? STANCE_DENIES : STANCE_NONE;
        if (kind == MARK_SUBJECT || kind == MARK_SHOWS || (kind == MARK_COLON && linked))
            break;
        if (kind == MARK_DOUBT)
            return linked || *end == place + 1 ? STANCE_DOUBTS : STANCE_NONE;
        if ((kind == MARK_PRESENT || kind == MARK_ABSENT) && marks[*end + 1].kind != MARK_COLON)
            return (kind == MARK_ABSENT) != negated ? STANCE_DENIES : STANCE_AFFIRMS;
        negated |= kind == MARK_NOT;
        linked |= kind == MARK_COPULA || kind == MARK_COLON;
    }
    return STANCE_NONE;
}

/* Passes the predicate of the next subject in a list back to the one at `place`. */
static void share_predicate(const struct text_mark *marks, struct sequel *sequels, guint place)
{
    guint next = place + 1 + (marks[place + 1].kind == MARK_COMMA);
    bool conjoined = marks[next].kind == MARK_AND || marks[next].kind == MARK_OR;
    if ((next += conjoined) == place + 1)
        return;
    for (int i = 0; i < MAX_ADJECTIVES; i++)
        next += marks[next].kind == MARK_ARTICLE || marks[next].kind == MARK_OTHER;
    if (marks[next].kind != MARK_SUBJECT || !(conjoined || sequels[next].in_closed_list))
        return;
    sequels[place].in_closed_list = true;
    sequels[place].shared = sequels[next].own ? sequels[next].own : sequels[next].shared;
}

static struct sequel *find_sequels(const struct text_mark *marks, guint count)
{
    struct sequel *sequels = g_new0(struct sequel, count);
    for (guint place = count - 1; place-- > 0;) {
        enum mark_kind kind = marks[place].kind;
        bool new_clause = kind <= MARK_BREAK || kind == MARK_NOT || kind == MARK_SHOWS;
        sequels[place].or_follows =
            kind == MARK_OR || (!new_clause && sequels[place + 1].or_follows);
        if (kind != MARK_SUBJECT || marks[place].clause)
            continue;
        sequels[place].own = predicate(marks, place, &sequels[place].end);
        share_predicate(marks, sequels, place);
    }
    return sequels;
}

/* The words before a colon are a heading, unless they end in a subject. */
static void read_heading(struct scan *scan, guint colon)
{
    scan->stance = STANCE_NONE;
    scan->fresh = false;
    if (colon == 0 || scan->marks[colon - 1].kind == MARK_SUBJECT)
        return;
    bool is_block = scan->marks[colon + 1].kind <= MARK_LINE;
    bool is_reason = !is_block && scan->marks[colon - 1].kind == MARK_OTHER; /* "No atypia: ..." */
    struct heading heading = {STANCE_AFFIRMS, false, ++scan->sections};
    for (guint place = colon; place-- > 0 && colon - place <= HEADING_REACH;) {
        enum mark_kind kind = scan->marks[place].kind;
        if (ends_phrase(kind) || kind == MARK_SUBJECT || kind == MARK_COLON)
            break;
        heading.verdict |= kind == MARK_VERDICT;
        if ((kind == MARK_NOT && !is_reason) || kind == MARK_ABSENT || kind == MARK_DOUBT)
            heading.stance = kind == MARK_DOUBT ? STANCE_DOUBTS : STANCE_DENIES;
    }
    heading.verdict &= heading.stance == STANCE_AFFIRMS;
    scan->has_verdict_heading |= heading.verdict;
    scan->current = heading;
    scan->in_verdict = false;
    if (is_block) {
        scan->block = heading;
        scan->block_is_empty = true;
    }
}

static void end_sentence(struct scan *scan, enum mark_kind kind)
{
    if (kind == MARK_PARAGRAPH && !scan->block_is_empty)
        scan->block = (struct heading){STANCE_AFFIRMS, false, ++scan->sections};
    scan->current = scan->block;
    scan->in_verdict = false;
    scan->sentence++;
}

/* A cue reaches over "or", over "and" unless an article follows, and over the commas of a list
 * that ends in "or". */
static bool ends_reach(const struct scan *scan, guint place)
{
    switch (scan->marks[place].kind) {
    case MARK_OR:
        return false;
    case MARK_AND:
        return scan->marks[place + 1].kind == MARK_ARTICLE;
    case MARK_COMMA:
        return !scan->sequels[place].or_follows;
    default:
        return true;
    }
}

static void read_cue(struct scan *scan, guint place)
{
    enum mark_kind kind = scan->marks[place].kind;
    enum stance stance = kind == MARK_SHOWS                        ? STANCE_AFFIRMS
                         : kind == MARK_NOT || kind == MARK_ABSENT ? STANCE_DENIES
                         : kind == MARK_DOUBT                      ? STANCE_DOUBTS
                                                                   : STANCE_NONE;
    scan->block_is_empty &= kind <= MARK_STOP;
    scan->in_verdict |= kind == MARK_VERDICT;
    if (kind <= MARK_STOP)
        end_sentence(scan, kind);
    if (kind == MARK_COLON) {
        read_heading(scan, place);
    } else if (ends_phrase(kind)) {
        scan->stance = ends_reach(scan, place) ? STANCE_NONE : scan->stance;
        scan->fresh = false;
    } else if ((kind == MARK_COPULA || kind == MARK_SHOWS) && scan->stance == STANCE_DENIES &&
               (scan->lack || !scan->fresh)) {
        scan->stance = stance;
        scan->fresh = false;
    } else if (stance && !scan->fresh) { /* in "does not show", the first cue holds */
        scan->stance = stance;
        scan->fresh = stance != STANCE_AFFIRMS;
        scan->lack = scan->marks[place].lack;
    }
}

static struct mention read_subject(struct scan *scan, guint place)
{
    const struct text_mark *mark = &scan->marks[place];
    const struct sequel *sequel = &scan->sequels[place];
    enum stance before = scan->fresh    ? scan->stance
                         : mark->clause ? STANCE_AFFIRMS
                         : mark->lack   ? STANCE_NONE
                                        : scan->stance;
    enum stance stance = before > STANCE_AFFIRMS                    ? before
                         : sequel->own                              ? sequel->own
                         : !before && !mark->lack && sequel->shared ? sequel->shared
                         : mark->clause                             ? STANCE_AFFIRMS
                                                                    : scan->current.stance;
    scan->stance = sequel->own || mark->clause ? STANCE_NONE : scan->stance;
    if (mark->lack && scan->marks[place + 1].kind == MARK_OR)
        scan->stance = STANCE_DENIES;
    scan->fresh = scan->block_is_empty = false;
    enum standing standing = scan->current.verdict ? STANDING_UNDER_VERDICT_HEADING
                             : scan->in_verdict    ? STANDING_IN_VERDICT
                                                   : STANDING_PASSING;
    return (struct mention){mark->subject, mark->denied ? opposite(stance) : stance, standing,
                            scan->sentence, scan->current.section};
}

GArray *mentions_find(const struct phrasebook *book, const char *text, bool *has_verdict_heading)
{
    g_autoptr(GArray) found = phrasebook_mark(book, text);
    const struct text_mark *marks = (const struct text_mark *)found->data;
    g_autofree struct sequel *sequels = find_sequels(marks, found->len);
    struct scan scan = {marks, sequels, .block.stance = STANCE_AFFIRMS,
                        .current.stance = STANCE_AFFIRMS};
    GArray *mentions = g_array_new(FALSE, FALSE, sizeof(struct mention));
    for (guint place = 0; place < found->len; place++) {
        if (marks[place].kind != MARK_SUBJECT) {
            read_cue(&scan, place);
            continue;
        }
        struct mention mention = read_subject(&scan, place);
        if (mention.subject >= 0)
            g_array_append_val(mentions, mention);
        place = sequels[place].own ? sequels[place].end : place;
    }
    *has_verdict_heading = scan.has_verdict_heading;
    return mentions;
}
