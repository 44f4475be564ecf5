/* Reads the clauses of a Prolog or bias file, one at a time, from a buffer of untrusted bytes.
 *
 * Prolog has SWI-Prolog's standard operators. In the ASP dialect a tuple is a compound with the
 * empty name and `#count{...}` is '#count'(...).
 */
#ifndef ILP_READER_H
#define ILP_READER_H

#include "base/error.h"
#include "workers/reasoners/ilp/lexer.h"

#define READER_MAX_BYTES ((size_t)1 << 30)

/* The outermost term of a clause, which is not stored: `a :- b` has the name :- and arity 2. */
struct statement {
    term_id name;
    uint32_t arity;
    const term_id *arguments; /* valid until the next read */
    uint32_t variable_count;  /* they are numbered from 0 */
    size_t offset;
};

struct reader;

/* `text` is UTF-8 with a NUL at text[size]. It and `terms` must outlive the reader. `path` opens
 * error messages. */
struct reader *reader_create(struct terms *terms, enum dialect dialect, const char *path,
                             const char *text, size_t size, GError **error);

/* The same for the contents of a file. */
struct reader *reader_open(struct terms *terms, enum dialect dialect, const char *path,
                           GError **error);

void reader_destroy(struct reader *reader);

/* Returns false at the end of the text, and also, with *error set, at a syntax error. */
bool reader_next(struct reader *reader, struct statement *statement, GError **error);

/* Sets *error to "path:line: cause" for the line that holds `offset`. Returns false. */
bool reader_error(const struct reader *reader, size_t offset, GError **error, const char *format,
                  ...) G_GNUC_PRINTF(4, 5);

#endif
