/* A temporary folder for each test: its path is the test's *state. */
#ifndef TESTS_SUPPORT_SCRATCH_FOLDER_H
#define TESTS_SUPPORT_SCRATCH_FOLDER_H

#include "tests/support/check.h"

int scratch_folder_create(void **state);
int scratch_folder_remove(void **state);

#define scratch_folder_test(test)                                                                  \
    cmocka_unit_test_setup_teardown(test, scratch_folder_create, scratch_folder_remove)

/* The path of `name` inside it, which lasts until the end of the test. */
const char *scratch_folder_path(void **state, const char *name);

/* Writes that file, making its folders, and returns its path. */
const char *scratch_folder_write(void **state, const char *name, const void *bytes, size_t size);

#endif
