/* MessagePack, bounded, and its conversion to and from JSON trees. */
#ifndef PROTO_PACK_H
#define PROTO_PACK_H

#include <msgpack.h>

#include "base/error.h"
#include "base/json.h"

enum { PACK_MAX_BYTES = 16 << 20, PACK_MAX_ITEMS = 1 << 18 };

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(msgpack_unpacked, msgpack_unpacked_destroy)

/* A packer that appends to `out`. */
msgpack_packer pack_into(GByteArray *out);

void pack_text(msgpack_packer *packer, const char *text);

/* NULL is packed as nil. */
void pack_tree(msgpack_packer *packer, const json_t *tree);

/* Decodes exactly one value, reserving no more memory than its real items need. Strings and blobs
 * in *value, which must be zeroed beforehand, point into `bytes`. */
bool pack_read(const void *bytes, size_t size, msgpack_unpacked *value, GError **error);

/* Returns a new tree, or NULL if `value` holds something that JSON cannot. */
json_t *pack_to_tree(const msgpack_object *value);

#endif
