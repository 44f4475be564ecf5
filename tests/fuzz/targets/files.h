/* How a target's input becomes files. Nothing here waits for the disk. */
#ifndef TESTS_FUZZ_TARGETS_FILES_H
#define TESTS_FUZZ_TARGETS_FILES_H

#include "tests/fuzz/targets/target.h"

/* Writes FOLDER/NAME, where the name may have folders of its own. Returns the path. */
char *fuzz_write(const char *folder, const char *name, const void *bytes, size_t size);

/* Gives each line that starts with a tab its checksum, which no fuzzer would hit on. */
void fuzz_write_journal(const char *folder, const char *text);

/* Writes the parts of the input, which have form feeds between them, under the NULL-terminated
 * `names`. One named `journal` gets its checksums. */
bool fuzz_write_parts(const struct fuzz_input *input, const char *const *names, GError **error);

/* Writes a sound tensor file again, with the input as JSON that amends its notes: its weights
 * would drown mutations. Returns the path. */
char *fuzz_write_amended(const struct fuzz_input *input, GBytes *sound, const char *name,
                         GError **error);

/* The bytes of a file that must be there. */
GBytes *fuzz_read(const char *folder, const char *name);

#endif
