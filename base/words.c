#include "base/words.h"

#include <stdbool.h>
#include <string.h>

static bool same(char a, char b)
{
    return g_ascii_tolower(a) == g_ascii_tolower(b);
}

/* Letters added, dropped or replaced, and neighbours swapped. Only three rows are kept. */
static size_t edits_between(const char *a, const char *b)
{
    size_t height = strlen(a) + 1, width = strlen(b) + 1;
    g_autofree size_t *rows = g_new0(size_t, 3 * width);
    for (size_t j = 0; j < width; j++)
        rows[j] = j;
    for (size_t i = 1; i < height; i++) {
        size_t *row = rows + i % 3 * width;
        const size_t *above = rows + (i + 2) % 3 * width, *earlier = rows + (i + 1) % 3 * width;
        row[0] = i;
        for (size_t j = 1; j < width; j++) {
            row[j] = MIN(above[j - 1] + !same(a[i - 1], b[j - 1]), MIN(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1]))
                row[j] = MIN(row[j], earlier[j - 2] + 1);
        }
    }
    return rows[(height - 1) % 3 * width + width - 1];
}

int words_nearest(const char *const *words, const char *word)
{
    int nearest = -1;
    size_t fewest = strlen(word) > 4 ? 3 : 2;
    for (int i = 0; words[i]; i++) {
        size_t edits = edits_between(word, words[i]);
        if (edits < fewest) {
            fewest = edits;
            nearest = i;
        }
    }
    return nearest;
}
