#include "workers/perception/diagnostics/names.h"

enum { MOST_CHARACTERS = 50 }; /* of up to four bytes each */

GHashTable *names_create(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

const char *names_claim(GHashTable *names, const char *wanted)
{
    g_autofree char *valid = g_utf8_make_valid(*wanted ? wanted : "_", -1);
    g_autoptr(GString) plain = g_string_new(NULL);
    const char *next = valid;
    for (int i = 0; *next && i < MOST_CHARACTERS; i++, next = g_utf8_next_char(next)) {
        gunichar character = g_utf8_get_char(next);
        bool kept = g_unichar_isalnum(character) || (character == '-' && i > 0);
        g_string_append_unichar(plain, kept ? character : '_');
    }
    char *name = g_strdup(plain->str), *folded = g_utf8_casefold(name, -1);
    /* Counting on from the set's size keeps thousands of namesakes from trying each other's. */
    for (guint number = g_hash_table_size(names) + 1; g_hash_table_contains(names, folded);
         number++) {
        g_free(name);
        g_free(folded);
        name = g_strdup_printf("%s-%u", plain->str, number);
        folded = g_utf8_casefold(name, -1);
    }
    g_hash_table_insert(names, folded, name);
    return name;
}
