/* English text cut into marks: the subjects that a reader looks for (concepts or classes), the
 * words that affirm, deny or doubt them, and the punctuation that bounds those words' reach. */
#ifndef WORKERS_EXPLAIN_VLM_MARKS_H
#define WORKERS_EXPLAIN_VLM_MARKS_H

#include <glib.h>
#include <stdbool.h>

enum mark_kind {
    MARK_PARAGRAPH, /* the kinds up to MARK_STOP end a sentence */
    MARK_LINE,
    MARK_STOP,
    MARK_BREAK, /* a semicolon, "but"; the kinds up to MARK_OR end a phrase */
    MARK_COMMA,
    MARK_AND,
    MARK_OR,
    MARK_COLON,
    MARK_COPULA,
    MARK_ARTICLE,
    MARK_SHOWS,   /* affirms what follows */
    MARK_PRESENT, /* affirms what went before */
    MARK_NOT,     /* denies what follows */
    MARK_ABSENT,  /* denies either */
    MARK_DOUBT,
    MARK_VERDICT, /* "diagnosis" */
    MARK_SUBJECT,
    MARK_OTHER,
};

struct text_mark {
    enum mark_kind kind;
    int subject; /* negative for one that only uses up the cues before it */
    bool lack;   /* its own words name a lack: "absence of streaks" */
    bool denied; /* the subject's own words deny it: "streaks are not regular" */
    bool clause; /* they may have, or in a text do have, a verb or a colon among them */
};

struct phrasebook;

/* Starts with the cue words. */
struct phrasebook *phrasebook_create(void);
void phrasebook_destroy(struct phrasebook *book);

/* Gives a phrase a meaning, in place of any earlier one. Letter case, hyphens, underscores and
 * plurals do not count. */
void phrasebook_add(struct phrasebook *book, const char *phrase, struct text_mark mark);

/* Returns the text's marks (struct text_mark), taking the longest phrase at each place. The last is
 * a MARK_PARAGRAPH. */
GArray *phrasebook_mark(const struct phrasebook *book, const char *text);

#endif
