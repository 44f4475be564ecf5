/* The journal of a run folder: an append-only list of checksummed lines, with one writer.
 *
 * Records are buffered and committed in groups. A line that is torn or damaged is ignored, which
 * costs only the redoing of its task. docs/formats.md gives the layout of a line.
 */
#ifndef COORDINATOR_JOURNAL_H
#define COORDINATOR_JOURNAL_H

#include "base/error.h"

#define EVENT_SESSION "session" /* a coordinator started */
#define EVENT_DONE "done"
#define EVENT_SPARED "spared"   /* nothing that is left to do needs the task */
#define EVENT_RETRIED "retried" /* an attempt failed and another will follow */
#define EVENT_FAILED "failed"   /* the session's last attempt failed */

/* No field holds a tab or a line break. `details` and `result` are JSON, or empty. */
struct journal_entry {
    const char *event, *task, *details, *result;
};

/* The record lapses on return. */
typedef void journal_visitor(void *context, const struct journal_entry *record);

/* Visits the sound records in order. A folder without a journal has none. */
bool journal_read(const char *folder, journal_visitor *visit, void *context, GError **error);

struct journal;

/* Opens the journal for appending. The caller must hold the folder's lock. */
struct journal *journal_open(const char *folder, GError **error);
void journal_close(struct journal *journal); /* accepts NULL; drops what is not committed */

void journal_append(struct journal *journal, const struct journal_entry *record);

/* Makes the appended records durable. After a failure, a later call writes the rest. */
bool journal_commit(struct journal *journal, GError **error);

#endif
