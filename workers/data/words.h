/* Names and values as people type them. */
#ifndef WORKERS_DATA_WORDS_H
#define WORKERS_DATA_WORDS_H

#include <stdbool.h>

#include "base/words.h"

/* Returns a copy in Unicode's composed form, without spaces or invisible marks at either end. */
char *words_tidy(const char *text);

/* The same in lower case, with each run of spaces and control characters as one space. */
char *words_fold(const char *text);

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Whether the name ends in one of the endings, such as ".csv", ignoring letter case. */
bool words_end_in(const char *name, const char *const *endings);

#endif
