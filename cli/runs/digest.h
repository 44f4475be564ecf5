/* The end of a run: its result files, and the tables that sum them up on the terminal. */
#ifndef CLI_RUNS_DIGEST_H
#define CLI_RUNS_DIGEST_H

#include <stdio.h>

#include "coordinator/ledger.h"

/* Writes the files, and prints the tables unless `out` is NULL. */
bool digest_results(const struct ledger *ledger, FILE *out, GError **error);

#endif
