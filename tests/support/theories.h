/* Scores of theories, for the tests and benchmarks of reasoners. */
#ifndef TESTS_SUPPORT_THEORIES_H
#define TESTS_SUPPORT_THEORIES_H

#include "workers/reasoners/reasoner.h"

double theory_f1_on(const struct theory *theory, const struct facts *facts, const bool *labels);

/* On 2,000 fresh annotated scenes that a rule labels. */
double theory_f1_against(const struct theory *theory, const char *rule);

#endif
