/* A proviso ends a rule's English where the verdicts rest on a cut far from one half, as in
 * "dx=mel, with probability over 0.2". Without one, a rule means what it says. */
#ifndef LOGIC_PROVISO_H
#define LOGIC_PROVISO_H

#include "logic/rule.h"

/* Whether a cut of a probability, or of an expected count, is far from a whole number and a half.
 * A cut of 0 stands for none. */
bool proviso_is_due(double cut);

/* Appends ", with MEASURE over CUT"; or " and MEASURE over CUT" if it is not the first. */
void proviso_append(GString *english, bool first, const char *measure, double cut);

/* Returns a rule in English with any proviso that is due, for the caller to free. */
char *proviso_english(const struct rule *rule, const char *measure, double cut);

/* Returns the text without its proviso, for the caller to free. Theories that
 * differ only in their cuts have the same gist. */
char *proviso_gist(const char *english);

/* Returns one text for several that have the same gist, for the caller to free. It gives the range
 * of their cuts or, if their provisos are not of one plain form, says that the cuts vary. */
char *proviso_join(const GPtrArray *texts);

#endif
