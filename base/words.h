/* NULL-terminated lists of names. */
#ifndef BASE_WORDS_H
#define BASE_WORDS_H

#include <glib.h>

/* The index of `word`, ignoring letter case, or -1. */
static inline int words_find(const char *const *words, const char *word)
{
    for (int i = 0; words[i]; i++)
        if (g_ascii_strcasecmp(words[i], word) == 0)
            return i;
    return -1;
}

/* The index of the word that `word` is most likely a misspelling of, or -1 if none is near. */
int words_nearest(const char *const *words, const char *word);

#endif
