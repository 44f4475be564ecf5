#include "base/hash.h"

#include <sodium.h>
#include <string.h>

struct hash hash_bytes(const void *bytes, size_t size)
{
    static gsize ready;
    if (g_once_init_enter(&ready)) {
        if (sodium_init() < 0)
            g_error("libsodium failed to start");
        g_once_init_leave(&ready, 1);
    }
    unsigned char digest[16];
    struct hash hash;
    crypto_generichash(digest, sizeof digest, bytes, size, NULL, 0);
    sodium_bin2hex(hash.text, sizeof hash.text, digest, sizeof digest);
    return hash;
}

struct hash hash_json(const json_t *tree)
{
    g_autofree char *text = json_dumps(tree, JSON_COMPACT | JSON_SORT_KEYS | JSON_ENCODE_ANY);
    return hash_bytes(text, strlen(text));
}

bool hash_file(const char *path, struct hash *hash, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, &cause);
    if (!file)
        return error_input(error, "%s", cause->message);
    *hash = hash_bytes(g_mapped_file_get_contents(file), g_mapped_file_get_length(file));
    return true;
}
