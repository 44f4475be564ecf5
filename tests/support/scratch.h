/* Temporary files for tests. */
#ifndef TESTS_SUPPORT_SCRATCH_H
#define TESTS_SUPPORT_SCRATCH_H

/* Returns the path of a new file that holds `text`, for the caller to unlink and free. */
char *scratch_file(const char *text);

#endif
