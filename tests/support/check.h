/* What every cmocka test includes: cmocka itself and a few shared checks. */
#ifndef TESTS_SUPPORT_CHECK_H
#define TESTS_SUPPORT_CHECK_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/error.h"

/* Fails the test, showing the message, if `error` is set. */
void assert_no_error(const GError *error);

/* Fails the test unless *error is set and mentions `text`; then clears it. */
void assert_error_says(GError **error, const char *text);

/* Returns $GROUNDWORK_DATA/name for the caller to free, or skips the test if it is absent. */
char *real_data_or_skip(const char *name);

#endif
