/* A temporary file, for a test that needs no folder. */
#ifndef TESTS_SUPPORT_SCRATCH_FILE_H
#define TESTS_SUPPORT_SCRATCH_FILE_H

/* Returns the path of a new file that holds `text`, for the caller to unlink and free. */
char *scratch_file(const char *text);

#endif
