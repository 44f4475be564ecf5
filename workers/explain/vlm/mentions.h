/* What a text says of each subject that it names: whether it affirms, denies or doubts it.
 *
 * A cue before a subject ("no streaks or dots") outweighs one after it ("streaks and dots are
 * absent"), which outweighs the heading above it ("Absent:").
 */
#ifndef WORKERS_EXPLAIN_VLM_MENTIONS_H
#define WORKERS_EXPLAIN_VLM_MENTIONS_H

#include "workers/explain/vlm/marks.h"

enum stance { STANCE_NONE, STANCE_AFFIRMS, STANCE_DENIES, STANCE_DOUBTS };

/* How plainly a mention is put forward as the diagnosis. */
enum standing { STANDING_PASSING, STANDING_IN_VERDICT, STANDING_UNDER_VERDICT_HEADING };

struct mention {
    int subject;
    enum stance stance; /* never STANCE_NONE */
    enum standing standing;
    int sentence, section; /* which rise through the text */
};

/* Returns the mentions (struct mention) in order, and whether any heading announces a verdict. */
GArray *mentions_find(const struct phrasebook *book, const char *text, bool *has_verdict_heading);

#endif
