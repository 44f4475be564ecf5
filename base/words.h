/* NULL-terminated lists of names. */
#ifndef BASE_WORDS_H
#define BASE_WORDS_H

#include <glib.h>
#include <stdbool.h>

/* Whether two words differ at most in letter case. Most are settled without a call. */
static inline bool words_same(const char *a, const char *b)
{
    for (; *a && *a == *b; a++)
        b++;
    return *a == *b || ((*a ^ *b) == 'a' - 'A' && g_ascii_strcasecmp(a, b) == 0);
}

/* The index of `word`, ignoring letter case, or -1. */
static inline int words_find(const char *const *words, const char *word)
{
    for (int i = 0; words[i]; i++)
        if (words_same(words[i], word))
            return i;
    return -1;
}

/* The index of the word that `word` is most likely a misspelling of, or -1 if none is near. */
int words_nearest(const char *const *words, const char *word);

#endif
