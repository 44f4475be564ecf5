/* SWI-Prolog as an independent judge of the programs that we print. */
#ifndef TESTS_SUPPORT_SWIPL_H
#define TESTS_SUPPORT_SWIPL_H

/* Loads `program` and runs `goal`, failing the test on any warning or error, and skipping it if
 * swipl is not installed. Returns the standard output for the caller to free. */
char *swipl_run(const char *program, const char *goal);

#endif
